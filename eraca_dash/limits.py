"""What the reader refuses. Each limit is well above what people bring."""

MEGABYTE = 2**20

MAX_COLUMNS = 2_000
MAX_DIMENSIONS = 4_096
MAX_CELL_BYTES = MEGABYTE
MAX_ROW_BYTES = 4 * MEGABYTE
# Artifacts and designs are held in memory; a backdrop is streamed and has no row limit.
MAX_ROWS_IN_MEMORY = 5_000_000
# JSON documents and workbooks cannot be streamed.
MAX_DOCUMENT_BYTES = 500 * MEGABYTE
MAX_SHEET_CELLS = 50_000_000
# Real tables pack 3 to 50 times; a small file may pack as well as it likes.
MAX_PACKING_RATIO = 200
UNCHECKED_UNPACKED_BYTES = 64 * MEGABYTE
MAX_IMAGE_BYTES = 20 * MEGABYTE
MAX_IMAGE_PIXELS = 64_000_000
MAX_LEVEL_TILES = 250_000
# Levels, texts and pictures that come as files of their own.
MAX_RAW_FILES = 200_000
MAX_RAW_FILE_BYTES = 100 * MEGABYTE
MAX_RAW_TEXT_BYTES = 2 * 1024 * MEGABYTE
MAX_UPLOAD_BYTES = 20 * 1024 * MEGABYTE
MAX_UPLOAD_FILES = 100_000
