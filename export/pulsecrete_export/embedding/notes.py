"""What embedding a model, or judging a device's results, has to say."""

from pulsecrete.core.api import Note, Template, Voice

BAD_PREFIX = Template(
    "bad_prefix",
    "prefix",
    "the prefix {prefix!r} cannot start a name in C, or is that of a C header",
    advice="use a letter, and then letters, digits and underscores",
)


class Compiled(Note, frozen=True):
    code = "compiled"
    compiler: str
    rows: int
    worst_mpa: float

    def finding(self, voice: Voice) -> str:
        worst = voice.scale.value(self.worst_mpa)
        return (
            f"compiled with {self.compiler} and verified on {self.rows} rows, with and without a "
            f"site: the worst differs by {worst:.2g} {voice.scale.unit}"
        )


NO_COMPILER = Template(
    "no_compiler",
    "",
    "the C is not compiled or verified, as no working C compiler was found",
    advice="verify what your device prints for vectors.csv",
)
DOUBLE_UNTRIED = Template(
    "double_untried",
    "",
    "the C works in double precision, which is many times slower on a microcontroller",
    advice="choose single precision if your device's answers then pass verify",
)
DOUBLE_NEEDED = Template(
    "double_needed",
    "",
    "single precision is not accurate enough for this model, so its C works in double precision, "
    "which is many times slower on a microcontroller",
)
OWN_CMAKE_KEPT = Template(
    "own_cmake_kept", "path source", "{path} is your own, and is kept", advice="add {source} to it"
)
LARGE_TABLES = Template(
    "large_tables",
    "megabytes",
    "the tables take {megabytes:.1f} MB, more than most microcontrollers have",
    advice="train fewer or shallower trees",
)
BAD_RESULTS = Template(
    "bad_results",
    "line problem",
    "line {line} {problem}",
    advice="print the columns of vectors.csv, and start any other line with #",
)
VECTORS_MISSING = Template(
    "vectors_missing",
    "missing vectors",
    "the results lack {missing} of the {vectors} rows of vectors.csv",
    advice="send them all, and print their inputs with at least 7 digits",
)
NOT_THE_VECTORS = Template(
    "not_the_vectors",
    "rows",
    "the results hold {rows:plural row} of your own, which may miss a fault",
    advice="run vectors.csv too",
)
NOTHING_SCORED = Template(
    "nothing_scored", "", "the model refuses every row, so the results show no strength to be right"
)
NO_RESULTS = Template("no_results", "", "the device printed no answer")
ANSWERS_UNCOUNTED = Template(
    "answers_uncounted",
    "answers vectors",
    "vectors.csv has {vectors} rows, and the device answered {answers}",
    advice="print one for each, or print each row's inputs beside its answer",
)
WOULD_REPLACE_FILE = Template(
    "would_replace_file",
    "path",
    "{path} is a file of your own, and embed would replace it",
    advice="choose another folder",
)
