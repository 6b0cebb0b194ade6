from django.dispatch import Signal

# Sent with `server`, perhaps inside a transaction, when it is added or restored, or its tools are listed or accepted.
server_changed = Signal()
