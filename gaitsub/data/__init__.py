"""What the steps take and give. Each object saves itself, and is read on demand where it is large."""
