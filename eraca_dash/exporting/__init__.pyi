# All that other features may use. Each name loads on first use.
from .deposit_in import import_deposit as import_deposit
from .deposit_in import is_deposit as is_deposit
from .views import find_view as find_view
