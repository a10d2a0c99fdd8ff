"""A report that collects text, tables and figures, and writes them as one page and as files."""

import base64
import math
from pathlib import Path
from typing import Any

import jinja2
from matplotlib import pyplot
from matplotlib.figure import Figure

from pulsecrete.commands.api import marked
from pulsecrete.core.api import replacing
from pulsecrete.sheets.api import write_records

_HEADINGS = {
    "r2": "R²",
    "r2_sd": "± SD",
    "rmse_mpa": "RMSE (MPa)",
    "rmse_sd": "± SD",
    "mae_mpa": "MAE (MPa)",
    "mae_sd": "± SD",
    "pooled_rmse_mpa": "pooled RMSE (MPa)",
    "within_10_pct": "within 10% (%)",
    "10_to_20_pct": "10–20% (%)",
    "over_20_pct": "over 20% (%)",
    "mean_abs_shap_mpa": "mean |SHAP| (MPa)",
    "cv_pct": "CV (%)",
    "p_bonferroni": "p, Bonferroni",
    **{name: name.upper() for name in ("sd", "w", "h", "u")},
}
_P_VALUES = ("p", "p_bonferroni")


class Page:
    """The report's parts, in order."""

    def __init__(self, folder: Path, simulated: bool) -> None:
        self._folder, self._simulated = folder, simulated
        self._parts: list[dict[str, Any]] = []
        for name in ("tables", "figures"):
            (folder / name).mkdir(exist_ok=True)

    def section(self, title: str, text: str = "") -> None:
        self._parts.append({"kind": "section", "title": title, "text": text})

    def table(
        self, name: str, caption: str, records: list[dict[str, Any]], folded: bool = False
    ) -> None:
        """A table on the page and in tables/NAME.csv. A long one can start `folded`."""
        if not records:
            return
        # Four decimals would turn a small p-value into zero.
        exact = [r | {k: f"{r[k]:.6g}" for k in _P_VALUES if k in r} for r in records]
        write_records(
            marked(exact, self._simulated), "csv", self._folder / "tables" / f"{name}.csv"
        )
        self._parts.append(
            {
                "kind": "table",
                "caption": caption,
                "folded": folded,
                "header": [_HEADINGS.get(key, key) for key in records[0]],
                "is_text": [isinstance(value, str) for value in records[0].values()],
                "rows": [[_cell(key, value) for key, value in r.items()] for r in records],
            }
        )

    def figure(self, name: str, caption: str, figure: Figure) -> None:
        """A figure on the page, and in figures/ as NAME.png and NAME.pdf."""
        if self._simulated:
            figure.supxlabel("simulated data", size=8, color="0.4", x=0.99, ha="right")
        path = self._folder / "figures" / f"{name}.png"
        for file in (path, path.with_suffix(".pdf")):
            with replacing(file) as draft:
                figure.savefig(draft, format=file.suffix[1:])
        pyplot.close(figure)
        image = base64.b64encode(path.read_bytes()).decode()
        self._parts.append({"kind": "figure", "caption": caption, "image": image})

    def write(self, path: Path, **facts: Any) -> None:
        loader = jinja2.FileSystemLoader(Path(__file__).parent)
        template = jinja2.Environment(loader=loader, autoescape=True).get_template("report.html")
        with replacing(path) as draft:
            html = template.render(parts=self._parts, simulated=self._simulated, **facts)
            draft.write_text(html, encoding="utf-8")


def _cell(key: str, value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return "n/a"
    if key in _P_VALUES:
        return "< 0.001" if value < 0.001 else f"{value:.3f}"
    if key.endswith("_pct"):
        return f"{value:.1f}"
    if key.startswith("r2") or key == "w" or 0 < abs(value) < 0.1:
        return f"{value:.3f}"
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.2f}"
