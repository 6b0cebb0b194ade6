"""A mail server on loopback (RFC 5321) that keeps what it is sent. It offers no STARTTLS."""

import base64
import email.policy
import queue
import re
import socketserver
import threading


class _Conversation(socketserver.StreamRequestHandler):
    def say(self, line):
        self.wfile.write(f"{line}\r\n".encode())

    def handle(self):
        is_known, recipients = False, []
        self.say("220 test")
        for line in self.rfile:
            self.server.heard.append(command := line.decode().strip())
            match command.split(" ")[0].upper():
                case "EHLO":
                    self.say("250-test\r\n250 AUTH PLAIN")
                case "AUTH":
                    is_known = base64.b64decode(command.split()[-1]) == b"\0hub\0p@ss/word"
                    self.say("235 Welcome" if is_known else "535 No")
                case "QUIT":
                    return self.say("221 Bye")
                case "MAIL" | "RCPT" if is_known:
                    recipients += re.findall("(?i)^RCPT TO:<(.*)>", command)
                    self.say("250 OK")
                case "DATA" if recipients:
                    self.say("354 Go on")
                    data = b"".join(each.removeprefix(b".") for each in iter(self.rfile.readline, b".\r\n"))
                    self.server.inbox.put((recipients, email.message_from_bytes(data, policy=email.policy.default)))
                    self.say("250 Taken")
                case _:
                    self.say("530 Not now")
        return None


class MailServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Conversation)
        self.inbox, self.heard, self.port = queue.Queue(), [], self.server_address[1]
        self.url = f"smtp+plain://hub:p%40ss%2Fword@127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def link_for(self, address):
        """The link in the next mail, which must be to this address alone."""
        recipients, self.last = self.inbox.get(timeout=20)
        assert recipients == [address]
        return re.search(r"https?://\S+", self.last.get_content())[0]

    def close(self):
        self.shutdown()
        self.server_close()
