"""Put a model in a database, or take it out: its tables, macros and scoring views, in one transaction."""

from dataclasses import replace

from sqlnb.errors import SqlnbError, messages
from sqlnb.scoring.query import Scorer
from sqlnb.scoring.standalone import drop_macros, write_macros
from sqlnb.scoring.views import own_views, view_select, write_view
from sqlnb.spec import Fitted
from sqlnb.store import History, Store
from sqlnb.templates import Sql


def publish(store: Store, fitted: Fitted, history: History, *, private: bool) -> None:
    """A `private` database gets only the tables, since no one can query it."""
    engine = store.engine
    macros = not private and engine.stores_macros
    with engine.step("Storing"):
        views = own_views(engine, fitted.spec.name, history)
        scorer = Scorer.standing_alone(engine, fitted) if macros or views else None
        selects = _view_selects(scorer, views, history) if scorer else {}
        is_stored = store.has(fitted.spec.name)
        with engine.transaction():
            if is_stored and engine.stores_macros:  # any other macro of these names is the user's, and stops the rest
                drop_macros(store, fitted.spec.name)
            store.write(fitted, replace(history, views={name: history.views[name] for name in selects}))
            if not private:
                store.write_views(fitted.spec)
            if scorer and macros:
                write_macros(store, scorer)
            for name, view in views.items():
                if name in selects:
                    write_view(engine, fitted.spec.name, view, selects[name])
                else:
                    engine.run("dialect:drop", "view", view)


def _view_selects(scorer: Scorer, views: dict[str, Sql], history: History) -> dict[str, Sql]:
    """The new SELECT of each view that can follow the model."""
    selects = {}
    for name, view in views.items():
        try:
            selects[name] = view_select(scorer, history.views[name])
        except SqlnbError as error:
            messages.warning(f"Dropping the scoring view {view.text}, which cannot follow the model. {error}")
    return selects


def withdraw(store: Store, name: str) -> None:
    engine = store.engine
    views = own_views(engine, name, store.read(name).history)
    with engine.transaction():
        for view in views.values():
            engine.run("dialect:drop", "view", view)
        if engine.stores_macros:
            drop_macros(store, name)
        store.drop(name)
