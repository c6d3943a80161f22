"""Threads, worker processes, signals and file permissions: every call that differs between platforms."""
