"""The names of this layer that the other packages may use."""

from pulsecrete.sheets.exclusions import split_excluded
from pulsecrete.sheets.forms import Form
from pulsecrete.sheets.header_roles import HeaderRole, roles_of
from pulsecrete.sheets.questions import (
    lacking_values,
    may_be_shared,
    missing_names,
    problems_in,
    suited_columns,
)
from pulsecrete.sheets.reading.ages import unfold_strengths
from pulsecrete.sheets.reading.answers import IGNORE, IGNORE_WORD, REMARK, ColumnMap, Recall
from pulsecrete.sheets.reading.categories import category_key
from pulsecrete.sheets.reading.dates import DATE, UNDATED, date_cell
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.memory import read_columns
from pulsecrete.sheets.reading.notes import AMBIGUOUS_NUMBER, SEVERAL_SHEETS, MissingColumns
from pulsecrete.sheets.reading.numbers import (
    ExactCell,
    Notation,
    excerpt,
    find_marks,
    is_empty,
    is_number,
    parse_numbers,
    to_cell,
)
from pulsecrete.sheets.reading.reader import Block, ReadOptions, Table, open_table
from pulsecrete.sheets.reading.recognition import matches, suggested_header, words_of
from pulsecrete.sheets.reading.series import has_impacts
from pulsecrete.sheets.reading.sources import find_grids, read_bytes
from pulsecrete.sheets.region_choice import only_region
from pulsecrete.sheets.results import UNUSABLE_CORE, sheet_basis, specimens_of
from pulsecrete.sheets.rows import Sheet, element_name, summary_rows
from pulsecrete.sheets.sheet_files import ReadSheet, SheetFile, read_files
from pulsecrete.sheets.writing.writer import header_with, to_columns, write_records, write_table
