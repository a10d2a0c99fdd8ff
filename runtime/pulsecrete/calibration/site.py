"""A model, calibrated to one site's cores."""

import os
from pathlib import Path

import msgspec
import numpy as np

from pulsecrete.arrays import Floats
from pulsecrete.calibration.coverage import in_region, same_transmission
from pulsecrete.calibration.posterior import Updater
from pulsecrete.calibration.record import FORMAT_VERSION, CoreCheck, Cores, SiteRecord
from pulsecrete.columns import Interval
from pulsecrete.envelope import EXTRAPOLATED, INSIDE, REFUSED, span
from pulsecrete.errors import InputError
from pulsecrete.estimates import CALIBRATED, STATUSES, Estimates, add_reason, screen
from pulsecrete.files import replacing
from pulsecrete.modelfile import ModelFile
from pulsecrete.readings import Readings
from pulsecrete.standards.assessment import Location, assess
from pulsecrete.standards.conversion import convert_cores, shape_of
from pulsecrete.tasks import VELOCITY

VELOCITY_MARGIN = 300.0
STRENGTH_MARGIN = 1.25
_UNCALIBRATED = "uncalibrated strength"
_OUTLIER_DEVIATIONS = 3.0
_NOTICEABLE = 1.02


class Site:
    """A calibration. Get one from `Model.calibrate` or `Model.load_site`.

    `record` holds the cores, the leave-one-out error and the conventional results.
    """

    def __init__(
        self,
        file: ModelFile,
        cores: Cores,
        survey: tuple[Location, ...] | None = None,
    ) -> None:
        self._file, self._cores = file, cores
        features = self._core_features()
        shape = shape_of(file.metadata.data.basis)
        converted = convert_cores(cores.rows, cores.basis, cores.rule, shape)
        estimate, terms, noise = file.site_outputs(features)
        residuals = np.log(converted.strengths / estimate)
        updater = Updater(file.metadata.site_prior)
        self.posterior = updater.update(terms, residuals, noise)
        self._quantiles = updater.quantiles(len(features))
        self._unknown_to_all = np.isnan(features).all(axis=0)
        self._shared = np.where((features == features[0]).all(axis=0), features[0], np.nan)

        others = updater.leave_one_out(terms, residuals, noise)
        shifts = np.array([row @ other.mean for row, other in zip(terms, others, strict=True)])
        deviations = np.hstack([o.deviation(terms[[i]], noise[[i]]) for i, o in enumerate(others)])
        outliers = np.abs(residuals - shifts) > _OUTLIER_DEVIATIONS * deviations
        left_out = estimate * np.exp(shifts)
        errors = left_out - converted.strengths
        columns = (converted.factors, converted.strengths, left_out, outliers)
        self.record = SiteRecord(
            FORMAT_VERSION,
            file.metadata.checksum,
            file.metadata.task,
            file.metadata.data.basis if shape else converted.shape,
            self._ranges(features, estimate),
            f"the cores' span, plus {VELOCITY_MARGIN:g} m/s, and a factor of {STRENGTH_MARGIN:g} "
            f"in {_UNCALIBRATED}, at each end",
            float(np.abs(errors).mean()),
            float(np.sqrt(np.mean(errors**2))),
            converted.notes + ("The model is from simulated data.",) * file.metadata.data.simulated,
            tuple(map(CoreCheck, (c.location for c in cores.rows), *(c.tolist() for c in columns))),
            assess(cores.rows, cores.basis, cores.rule, survey),
            cores,
            survey,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write SITE.json, whole or not at all."""
        with replacing(Path(path)) as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self.record)) + b"\n")

    def covers(self, readings: Readings) -> np.ndarray:
        """Which rows are of the cores' region and kind of transmission."""
        return in_region(readings, self._cores.region) & same_transmission(readings, self._cores)

    def like_the_cores(self, features: Floats) -> Floats:
        """The rows with just the inputs that the cores have.

        The cores have absorbed the effect of an input that they lack, so it would count twice.
        """
        return np.where(self._unknown_to_all, np.nan, self._completed(features))

    def apply(self, readings: Readings, features: Floats, estimates: Estimates) -> None:
        """Replace, in place, the screening estimates of the rows that this site covers."""
        scored, covered = ~np.isnan(estimates.strength_mpa), self.covers(readings)
        add_reason(estimates, np.flatnonzero(scored & ~covered), self._why_not_covered())
        rows = np.flatnonzero(scored & covered)
        stated = self._completed(features[rows])
        features = self.like_the_cores(stated)
        estimate, terms, noise = self._file.site_outputs(features)
        set_aside = np.ones(len(rows))
        if not np.isnan(stated[:, self._unknown_to_all]).all():
            set_aside = np.exp(np.abs(np.log(self._file.site_outputs(stated)[0] / estimate)))
        add_reason(estimates, rows[set_aside > _NOTICEABLE], self._why_inputs_differ())
        if any(check.outlier for check in self.record.checks):
            add_reason(estimates, rows, "one of the cores behind it is an outlier: check that core")
        strength = estimate * np.exp(terms @ self.posterior.mean)
        deviation = self.posterior.deviation(terms, noise)
        estimates.strength_mpa[rows] = strength
        estimates.lower_mpa[rows] = strength * np.exp(self._quantiles[0] * deviation)
        estimates.upper_mpa[rows] = strength * np.exp(self._quantiles[1] * deviation)
        estimates.cores[rows] = len(self._cores.rows)

        inside = (estimates.status[rows] == STATUSES[INSIDE]) & (set_aside <= STRENGTH_MARGIN)
        named = np.zeros(len(rows), dtype=bool)
        for name, values in self._checked(features, estimate).items():
            low, high = self.record.ranges[name]
            beyond = ((values < low) | (values > high)) & ~named
            limits = span((low, high), VELOCITY.unit if name == VELOCITY.name else "MPa")
            for row, value in zip(rows[beyond].tolist(), values[beyond].tolist(), strict=True):
                why = f"{name} is {value:.4g}, outside the calibration's range of {limits}"
                add_reason(estimates, [row], f"{why}: take a core here")
            named |= beyond
        estimates.status[rows] = np.where(inside & ~named, CALIBRATED, STATUSES[EXTRAPOLATED])
        # Only where the model gives no positive strength without the inputs that were set aside.
        lost = rows[np.isnan(strength)]
        estimates.status[lost], estimates.cores[lost] = STATUSES[REFUSED], 0
        add_reason(estimates, lost, "the model gives no strength from the cores' inputs alone")

    def _completed(self, features: Floats) -> Floats:
        """The rows, with any gap filled by a value that all cores share."""
        filled = self._file.envelope.fill_none(features)
        return np.where(np.isnan(filled), self._shared, filled)

    def _core_features(self) -> Floats:
        cores = self._cores.rows
        if not cores:
            raise InputError("A calibration needs at least one core.")
        if len({core.inputs.get("transmission", 0) for core in cores}) > 1:
            raise InputError(
                "A calibration is for one kind of transmission, and the cores have several "
                "(an empty cell counts as direct). Calibrate each kind on its own."
            )
        readings = Readings(len(cores))
        for name in self._file.envelope.names:
            readings.numbers[name] = np.array([core.inputs.get(name, np.nan) for core in cores])
        features = readings.features(self._file.envelope.names)
        screened = screen(self._file, readings, features)
        for row in np.flatnonzero(np.isnan(screened.strength_mpa)):
            raise InputError(
                f"The core at {cores[row].location} is refused: {screened.reason[row]}."
            )
        return self._file.envelope.fill_none(features)

    def _checked(self, features: Floats, estimate: Floats) -> dict[str, Floats]:
        names = self._file.envelope.names
        velocity = {n: features[:, i] for i, n in enumerate(names) if n == VELOCITY.name}
        return velocity | {_UNCALIBRATED: estimate}

    def _ranges(self, features: Floats, estimate: Floats) -> dict[str, Interval]:
        ranges = {}
        for name, values in self._checked(features, estimate).items():
            low, high = float(values.min()), float(values.max())
            if name == VELOCITY.name:
                ranges[name] = (round(low - VELOCITY_MARGIN, 0), round(high + VELOCITY_MARGIN, 0))
            else:
                ranges[name] = (round(low / STRENGTH_MARGIN, 2), round(high * STRENGTH_MARGIN, 2))
        return ranges

    def _why_inputs_differ(self) -> str:
        lacking = ", ".join(np.array(self._file.envelope.names)[self._unknown_to_all])
        return f"inputs that no core has ({lacking}) are not used: give them for the cores too"

    def _why_not_covered(self) -> str:
        region = f"region {self._cores.region!r}" if self._cores.region else "no named region"
        return (
            f"not calibrated, as the cores are of another region or kind of transmission ({region})"
            ": calibrate this one with cores of its own"
        )
