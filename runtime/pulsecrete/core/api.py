"""The names of this layer that the other packages may use."""

from pulsecrete.core import cols, sizes
from pulsecrete.core.arrays import Flags, Floats, Ints, Texts
from pulsecrete.core.columns import Column, Interval, label, shape_of
from pulsecrete.core.errors import CheckFailedError, InputError, PulsecreteError
from pulsecrete.core.estimates import (
    CALIBRATED,
    COLUMNS,
    EXTRAPOLATED,
    STATUSES,
    Estimate,
    Estimates,
)
from pulsecrete.core.files import names_in, refuse_overwriting, replacing, replacing_folder
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.envelope import INSIDE, OUTSIDE_LIMITS, OUTSIDE_RANGE, Envelope
from pulsecrete.core.modelfile.file import BLANK_CHECKSUM, TOLERANCE_MPA, ModelFile, Outputs, seal
from pulsecrete.core.modelfile.metadata import (
    FORMAT_VERSION,
    METADATA_KEY,
    Bounds,
    Derived,
    HeldOutError,
    Input,
    Metadata,
    Probe,
    Provenance,
    RealMixes,
)
from pulsecrete.core.modelfile.notes import SIMULATED_MODEL
from pulsecrete.core.modelfile.session import VISUAL_CPP, open_session
from pulsecrete.core.modelfile.shipped import RELEASED, SHIPPED
from pulsecrete.core.modelfile.site_layout import SiteLayout
from pulsecrete.core.modelfile.site_prior import ReboundAlone, SitePrior
from pulsecrete.core.notes import Note, Template, Voice, note_of, plural
from pulsecrete.core.other_concrete import scope_refusals
from pulsecrete.core.places import (
    NO_REASON,
    UNNAMED_REGION,
    UNPLACED,
    Place,
    excluded,
    name_key,
    region_key,
)
from pulsecrete.core.readings import IMPOSSIBLE, Readings
from pulsecrete.core.scale import UNITS, Scale
from pulsecrete.core.specimens import (
    CYLINDER,
    DEFAULT_RULE,
    RULES,
    SHAPES,
    ExcludedCore,
    Specimen,
    convert,
)
from pulsecrete.core.spelling import may_be_of_region
from pulsecrete.core.tasks import TASKS, Task, task_named
from pulsecrete.core.tasks.custom import CUSTOM, custom_task, names_an_age
from pulsecrete.core.tasks.hammer_corrections import ReboundNotUsed, as_typed
from pulsecrete.core.tasks.indirect import REBOUND_TEST
from pulsecrete.core.tasks.mix_notes import NO_ABSORPTION, TAKEN_AS_NONE, WORKED_OUT
from pulsecrete.core.tasks.pulse import Transmission, transmission_codes
from pulsecrete.core.tasks.pulse_rules import TOO_SLOW, derive_velocity, is_too_slow, velocity_over
from pulsecrete.core.tasks.rac import binder
from pulsecrete.core.tasks.task import needing_main_test
from pulsecrete.core.tasks.terms import FALLS, FREE, RISES, Effect, Term, ramps
from pulsecrete.core.units import Unit, squash
from pulsecrete.core.versions import refuse_newer
