"""Starts Synapse with a database that does not wait for the disk. What it has written still outlasts a kill."""

import functools
import runpy
import sqlite3


class Unflushed(sqlite3.Connection):
    def __init__(self, *args: object, **options: object) -> None:
        super().__init__(*args, **options)
        self.execute("PRAGMA synchronous = OFF")


sqlite3.connect = functools.partial(sqlite3.connect, factory=Unflushed)
runpy.run_module("synapse.app.homeserver", run_name="__main__", alter_sys=True)
