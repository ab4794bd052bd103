"""A made-up table that is long enough to be sampled and streamed."""

import numpy as np
import pandas as pd


def tall(seed, rows=12_000):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.lognormal(size=(rows, 3)).round(3), columns=list("abc"))
    return frame.assign(
        id=np.arange(rows) + seed * rows,
        b=frame.b.mask(random.random(rows) < 0.2),
        late=pd.Series(random.random(rows)).mask(np.arange(rows) < rows // 2),
        tag=random.choice(list("uvw"), rows),
    )
