"""The largest inputs that peakfinder takes. Each is far above real use; past it, we refuse."""

MAX_SECONDS = 48 * 3600.0  # a recording's length, and the latest time in a transcript
MAX_WINDOWS = 5_000_000  # ten hours at a hop of 10 ms make 3.6 million
MAX_TEXT_BYTES = 256 * 2**20  # a transcript, table or lexicon, after unpacking
SAMPLE_RATES_HZ = (4_000, 768_000)  # the lowest and the highest
MAX_CHANNELS = 128
MAX_TIERS = 200  # of a TextGrid, an ELAN file or a table
MAX_SHEET_CELLS = 20_000_000  # of a workbook's sheet, from A1 to its last row and column
MAX_XML_TAGS = 5_000_000  # of an ELAN or Word file; 100,000 timed words take 800,000
