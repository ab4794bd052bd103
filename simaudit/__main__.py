from simaudit.cli.main import run

run()
