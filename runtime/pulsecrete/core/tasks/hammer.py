"""Which hammer was fired and at what angle, and what that makes of a rebound number.

In a table, `rebound` is the number as read. Once the table is read, it is that of a Type N hammer
held horizontally, and the number as read is kept beside it.
"""

from pulsecrete.core.columns import Column, label
from pulsecrete.core.tasks.rebound import REBOUND

HAMMER = label("hammer")
HAMMER_ANGLE = Column(
    "hammer_angle_deg",
    "deg",
    "hammer angle, 90 or up, -90 or down",
    limits=(-90, 90),
    is_text=True,  # an unread one matters only beside rebound numbers
)
AS_READ = "rebound_as_read"  # of a number that is corrected or set aside; no table's column
OF_THE_HAMMER = (REBOUND.name, AS_READ, HAMMER_ANGLE.name)
