"""How alike rows are: scaling, the measures, the tiled engine and the estimators."""
