"""Makes ordinary users and prints a signed-in browser's cookies for each. Hashing passwords would take minutes."""

import json
import secrets
import sys

from skillhub.cli.instance import open_instance


def main(count: int) -> None:
    open_instance()
    from django.test import Client

    from skillhub.accounts.actions import new_user, save_new_user

    for _ in range(count):
        browser = Client()
        browser.force_login(save_new_user(new_user(f"bench-{secrets.token_hex(6)}@example.com", None)))
        print(json.dumps({name: cookie.value for name, cookie in browser.cookies.items()}))


if __name__ == "__main__":
    main(int(sys.argv[1]))
