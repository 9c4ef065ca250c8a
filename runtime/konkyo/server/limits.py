"""What the server takes on. Anything past these limits is refused at once."""

MAX_CHARACTERS = 20_000  # in each text
MAX_BODY_BYTES = 1_000_000  # twice what the longest two texts take as escaped JSON
MAX_CONNECTIONS = 128

WORKERS = 2  # so that a tap need not wait for a long comparison
MAX_JOBS = 32  # working or waiting
MAX_JOB_CHARACTERS = 8 * MAX_CHARACTERS  # in all of them together

IDLE_SECONDS = 90  # without use, before the page clears itself
