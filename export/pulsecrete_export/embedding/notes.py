"""What embedding a model, or judging a device's results, has to say."""

from pulsecrete.core.notes import Note, Voice, plural


class BadPrefix(Note, frozen=True):
    prefix: str

    def finding(self, voice: Voice) -> str:
        return f"the prefix {self.prefix!r} cannot start a name in C, or is that of a C header"

    def advice(self, voice: Voice) -> str:
        return "use a letter, and then letters, digits and underscores"


class Compiled(Note, frozen=True):
    compiler: str
    rows: int
    worst_mpa: float

    def finding(self, voice: Voice) -> str:
        worst = voice.scale.value(self.worst_mpa) if voice.scale else self.worst_mpa
        return (
            f"compiled with {self.compiler} and verified on {self.rows} rows, with and without a "
            f"site: the worst differs by {worst:.2g} {voice.scale.unit if voice.scale else 'MPa'}"
        )


class NoCompiler(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "the C is not compiled or verified, as no working C compiler was found"

    def advice(self, voice: Voice) -> str:
        return "verify what your device prints for vectors.csv"


class LargeTables(Note, frozen=True):
    megabytes: float

    def finding(self, voice: Voice) -> str:
        return f"the tables take {self.megabytes:.1f} MB, more than most microcontrollers have"

    def advice(self, voice: Voice) -> str:
        return "export the run as a compact file, or train fewer trees"


class BadResults(Note, frozen=True):
    line: int
    problem: str

    def finding(self, voice: Voice) -> str:
        return f"line {self.line} {self.problem}"

    def advice(self, voice: Voice) -> str:
        return "print the columns of vectors.csv, and start any other line with #"


class VectorsMissing(Note, frozen=True):
    missing: int
    vectors: int

    def finding(self, voice: Voice) -> str:
        return f"the results lack {self.missing} of the {self.vectors} rows of vectors.csv"

    def advice(self, voice: Voice) -> str:
        return "send them all, and print their inputs with at least 7 digits"


class NotTheVectors(Note, frozen=True):
    rows: int

    def finding(self, voice: Voice) -> str:
        return f"the results hold {plural(self.rows, 'row')} of your own, which may miss a fault"

    def advice(self, voice: Voice) -> str:
        return "run vectors.csv too"


class NothingScored(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "the model refuses every row, so the results show no strength to be right"


class NoResults(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "the device printed no answer"


class AnswersUncounted(Note, frozen=True):
    answers: int
    vectors: int

    def finding(self, voice: Voice) -> str:
        return f"vectors.csv has {self.vectors} rows, and the device answered {self.answers}"

    def advice(self, voice: Voice) -> str:
        return "print one for each, or print each row's inputs beside its answer"


class WouldReplaceModel(Note, frozen=True):
    path: str

    def finding(self, voice: Voice) -> str:
        return f"{self.path} is a model file, and the one for phones would replace it"

    def advice(self, voice: Voice) -> str:
        return "choose another folder"
