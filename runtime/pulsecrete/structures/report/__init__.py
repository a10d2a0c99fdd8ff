"""The report that `assess` and the station write, and the charts that the page shares."""
