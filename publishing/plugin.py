from dbt.adapters.duckdb.plugins import BasePlugin
from ..database import *


class Plugin(BasePlugin):
    def update_connection_config(self, creds, config):
        config.update(connection_options())

    def configure_connection(self, conn):
        configure(conn)
