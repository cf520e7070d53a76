# All that other features may use. Each name loads on first use.
from .api import Axes as Axes
from .api import add_vectors as add_vectors
from .job import VectorJob as VectorJob
from .model import check_hub_name as check_hub_name
from .web import data_section as data_section
from .web import panel as panel
from .web import search_box as search_box
