from django.dispatch import Signal

# With `run`, once the tests of a proposal have passed.
proposal_passed = Signal()
