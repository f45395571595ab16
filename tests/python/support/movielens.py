"""MovieLens as frames, read without the product."""

import pandas as pd

_COLUMNS = ["user_id", "item_id", "rating", "occurred_at"]


def hundred_thousand(folder):
    """The choices, the genres and the users."""

    def read(name, separator="|", **options):
        return pd.read_csv(folder / name, sep=separator, header=None, encoding="latin-1", **options)

    flags = read("u.item", index_col=0).iloc[:, 4:].set_axis(read("u.genre")[0], axis=1).stack()
    users = read("u.user", usecols=[0, 1, 2], names=["user_id", "age", "gender"])
    ages = pd.cut(users.age, [0, 24, 44, 200], labels=["young", "middle", "old"])
    return (
        read("u.data", "\t", names=_COLUMNS).drop(columns="rating"),
        flags[flags == 1].index.to_frame(index=False, name=["item_id", "category"]),
        users.assign(age=ages.astype(str)),
    )


def latest_small(folder):
    """The choices and the genres."""
    films = pd.read_csv(folder / "movies.csv").rename(columns={"movieId": "item_id"})
    genres = films.assign(category=films.genres.str.split("|")).explode("category")
    ratings = pd.read_csv(folder / "ratings.csv").set_axis(_COLUMNS, axis=1)
    return ratings.drop(columns="rating"), genres[["item_id", "category"]]


def ranked(rows):
    return rows[["user_id", "item_id"]].assign(rank=rows.groupby("user_id").cumcount() + 1)
