"""The report's public names. They are apart, as the templates' library is slow to import."""

from pulsecrete.structures.report.document import (
    PRINT_SCRIPT,
    Subject,
    Withdrawal,
    render_report,
    report_template,
)
from pulsecrete.structures.report.environment import TEMPLATES, configure
from pulsecrete.structures.report.plots import Plot
