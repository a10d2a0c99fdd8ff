"""What a region, a place, a shot and a core are. Commands, Python and the station all ask here."""
