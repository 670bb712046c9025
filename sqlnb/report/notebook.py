"""Results as a few short HTML tables, for a notebook."""

from sqlnb.evaluation.results import Evaluation, Inspection
from sqlnb.layout import tables_of
from sqlnb.report.markup import render


def notebook_html(result: Evaluation | Inspection) -> str:
    return render("notebook.html", tables=tables_of(result), most_tables=10, most_rows=25, most_characters=120)
