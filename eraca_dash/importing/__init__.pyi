# All that other features may use. Each name loads on first use.
from .api import import_study as import_study
from .cli import YES as YES
from .cli import file_options as file_options
from .computed import add_metrics as add_metrics
from .confirming import Yes as Yes
from .create import check_target as check_target
from .create import create_study as create_study
from .generation.given import Workers as Workers
from .reader.archives import DEPOSIT_MANIFEST as DEPOSIT_MANIFEST
from .reader.options import ReadOptions as ReadOptions
from .reader.options import rejoined as rejoined
from .reader.sources import Tables as Tables
from .reader.sources import TableSource as TableSource
from .reader.table import read_table as read_table
from .reader.text_files import inspect_text as inspect_text
from .uploads import Upload as Upload
