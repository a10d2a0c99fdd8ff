"""What a request works with."""

from flask import current_app

from pulsecrete_devices.record.database import Record
from pulsecrete_devices.station import Station


def station() -> Station:
    """This thread's own connection to the record."""
    local = current_app.config["THREAD"]
    if not hasattr(local, "station"):
        local.station = Station(Record(current_app.config["RECORD"]))
    return local.station
