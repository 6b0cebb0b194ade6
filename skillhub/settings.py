"""All configuration, read from the environment. No other module knows which way Skillhub is run."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import dj_database_url
import platformdirs
from django.core.exceptions import ImproperlyConfigured
from django.utils.functional import lazy

from skillhub.core import datafolder
from skillhub.core.keyring import Keyring


def _text(name: str, default: str = "") -> str:
    return os.environ.get(name, default).strip()


def _items(name: str, default: str = "") -> list[str]:
    return [item.strip() for item in _text(name, default).split(",") if item.strip()]


def _number(name: str, default: int, unit: str) -> int:
    value = _text(name) or str(default)
    if not value.isdecimal() or not int(value):
        raise ImproperlyConfigured(f'{name} must be a whole number of {unit}, not "{value}".')
    return int(value)


def _seconds(name: str, default: int) -> int:
    return _number(name, default, "seconds")


def _choice(name: str, choices: str, default: str) -> str:
    if (value := _text(name).lower() or default) not in choices.split():
        raise ImproperlyConfigured(f'{name} must be one of {", ".join(choices.split())}, not "{_text(name)}".')
    return value


def _public_origin() -> str:
    if not (url := _text("SKILLHUB_URL")):
        return ""
    parts = urlsplit(url.lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise ImproperlyConfigured("SKILLHUB_URL must be an address with no path, such as https://hub.example.com.")
    return f"{parts.scheme}://{parts.netloc}".removesuffix(":443" if parts.scheme == "https" else ":80")


def _embedding_model() -> str:
    name = _text("SKILLHUB_EMBEDDING_MODEL") or "Xenova/all-MiniLM-L6-v2"
    if name.startswith(("/", "~", ".")):
        return str(Path(name).expanduser().resolve())
    if not re.fullmatch(r"(?i:off)|\w[\w.-]*/\w[\w.-]*((/\w[\w.-]*)+\.onnx)?", name):
        raise ImproperlyConfigured(
            f'SKILLHUB_EMBEDDING_MODEL must be owner/repository, a folder such as ./model, or off, not "{name}".'
        )
    return "" if name.lower() == "off" else name


def _service_urls() -> dict[str, str]:
    found = [re.fullmatch(r"(https://[\w.-]+)/?=(https?://\S+?)/?", each) for each in _items("SKILLHUB_SERVICE_URLS")]
    if not all(found):
        raise ImproperlyConfigured(
            "SKILLHUB_SERVICE_URLS takes entries such as https://graph.microsoft.com=https://gateway.example.com."
        )
    return {each[1].lower(): each[2] for each in found if each}


_PACKAGE = Path(__file__).resolve().parent
# A wheel carries these folders inside the package; a checkout keeps them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
BUILT_IN_SKILLS_DIR = _ASSETS / "skills"
STARTERS_DIR = _ASSETS / "templates" / "studio" / "starters"

DATA_DIR = Path(_text("SKILLHUB_DATA_DIR") or platformdirs.user_data_dir("skillhub")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
# An empty database is one page.
_has_data = not _text("DATABASE_URL") and datafolder.size(DATA_DIR, "skillhub.sqlite3", "skillhub.sqlite3-wal") > 4096
KEYRING = Keyring(_items("SKILLHUB_SECRET_KEY"), DATA_DIR, has_data=_has_data)
# Lazy, so that running processes follow a rotation. No fallbacks: a key that may have leaked must sign nothing.
SECRET_KEY = lazy(KEYRING.first, str)()

PUBLIC_ORIGIN = _public_origin()
INTERNAL_HOSTS = _items("SKILLHUB_INTERNAL_HOSTS")
if _unusable := [entry for entry in INTERNAL_HOSTS if not re.fullmatch(r"([\w.-]+|\[[\w:.]+\])(:\d{1,5})?", entry)]:
    raise ImproperlyConfigured(
        f'SKILLHUB_INTERNAL_HOSTS takes entries of the form host or host:port, not "{_unusable[0]}".'
    )
SERVICE_URLS = _service_urls()
GITHUB_URL = (_text("SKILLHUB_GITHUB_URL") or "https://github.com").rstrip("/")
SEARXNG_URL = _text("SKILLHUB_SEARXNG_URL").rstrip("/")
BRAVE_KEY = _text("SKILLHUB_BRAVE_KEY")
TAVILY_KEY = _text("SKILLHUB_TAVILY_KEY")
TOOL_SECONDS = _seconds("SKILLHUB_TOOL_TIMEOUT", 30)
LEASE_SECONDS = _seconds("SKILLHUB_LEASE", 20)
DRAIN_SECONDS = _seconds("SKILLHUB_DRAIN", 60)  # systemd waits 90 before it kills.

API_RATE = _number("SKILLHUB_API_RATE", 30_000, "requests a minute")
PAGE_RATE = _number("SKILLHUB_PAGE_RATE", 12_000, "requests a minute")
FRAME_RATE = _number("SKILLHUB_FRAME_RATE", 12_000, "frames a minute")
REQUESTS_A_USER = _number("SKILLHUB_USER_REQUESTS", 1000, "requests")
SOCKETS_A_USER = _number("SKILLHUB_USER_SOCKETS", 1000, "sockets")
TURNS_A_USER = _number("SKILLHUB_USER_TURNS", 500, "turns")
TURNS_A_PROCESS = _number("SKILLHUB_PROCESS_TURNS", 2000, "turns")
CLIENT_SECONDS = _seconds("SKILLHUB_CLIENT_TIMEOUT", 30)
RATES_REDIS_URL = _text("REDIS_URL")

MODEL_URL = _text("SKILLHUB_MODEL_URL")
MODEL_NAME = _text("SKILLHUB_MODEL")
MODEL_KEY = _text("SKILLHUB_MODEL_KEY")
MODEL_API = _text("SKILLHUB_MODEL_API")
MODEL_SILENCE_SECONDS = _seconds("SKILLHUB_MODEL_TIMEOUT", 120)
# Ollama, LM Studio, llama.cpp (new and old port) and vLLM.
MODEL_SEARCH = _items(
    "SKILLHUB_MODEL_SEARCH", ",".join(f"http://127.0.0.1:{port}/v1" for port in (11434, 1234, 9931, 8080, 8000))
)
MODELS_DIR = Path(_text("SKILLHUB_MODELS_DIR") or DATA_DIR / "models").expanduser()
MODEL_HUB = (_text("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
# Apache-2.0, trained to call tools, answers without a long spell of thinking, and fits a laptop.
STANDARD_MODEL = "unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf"
BUILT_IN_MODEL = _text("SKILLHUB_BUILT_IN_MODEL") or STANDARD_MODEL
if BUILT_IN_MODEL.count("/") < 2 or not BUILT_IN_MODEL.endswith(".gguf"):
    raise ImproperlyConfigured("SKILLHUB_BUILT_IN_MODEL must have the form owner/repository/file.gguf.")
EMBEDDING_MODEL = _embedding_model()

DATABASES: dict[str, Any]
if _database_url := _text("DATABASE_URL"):
    if not _database_url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("DATABASE_URL must start with postgresql://. Leave it unset to use SQLite.")
    try:
        DATABASES = {"default": dj_database_url.parse(_database_url, conn_health_checks=True)}
    except ValueError:
        raise ImproperlyConfigured("DATABASE_URL cannot be read. Percent-encode its password.") from None
    # By default the pool's pauses double for five minutes, so a long outage would last as long again.
    _pool = {"min_size": 2, "max_size": 16, "timeout": 10, "reconnect_timeout": 2}
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = _pool
    DATABASE_THREADS, KEEP_THREAD_CONNECTIONS = 4, False
else:
    (DATA_DIR / "skillhub.sqlite3").touch(mode=0o600)
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "skillhub.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
            },
            "TEST": {"NAME": DATA_DIR / "test.sqlite3"},
        }
    }
    DATABASE_THREADS, KEEP_THREAD_CONNECTIONS = 2, True

CHANNEL_LAYERS: dict[str, Any]
if _redis_url := _text("REDIS_URL"):
    if not _redis_url.startswith(("redis://", "rediss://")):
        raise ImproperlyConfigured("REDIS_URL must start with redis:// or rediss://.")
    EMBEDDED_WORKER = False
    CELERY_BROKER_URL = _redis_url
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, float] = {"socket_connect_timeout": 5}
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
    CHANNEL_LAYERS = {
        "default": {
            # One PUBLISH a frame. The list-based layer needs several round trips for the same hint.
            "BACKEND": "skillhub.core.redis_layer.RedisLayer",
            "CONFIG": {
                "hosts": [{"address": _redis_url, "socket_timeout": 30, "socket_connect_timeout": 5}],
                # Redis shares pub/sub between its numbered databases; instances on different ones must not.
                "prefix": "skillhub" + (urlsplit(_redis_url).path.strip("/") or "0"),
            },
        }
    }
    CACHES = {"default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": _redis_url}}
else:
    EMBEDDED_WORKER = True
    CELERY_BROKER_URL = "memory://localhost"
    CELERY_BROKER_TRANSPORT = "skillhub.core.broker:Transport"
    # This transport acknowledges only between polls, so any prefetch limit stalls a burst of calls.
    CELERY_WORKER_PREFETCH_MULTIPLIER = 0
    CHANNEL_LAYERS = {"default": {"BACKEND": "skillhub.core.layer.LocalLayer"}}

CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = 512  # Threads are started as they are needed, and nearly all only wait.
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "ninja",
    "template_partials",
    "skillhub.accounts",
    "skillhub.audit",
    "skillhub.teams",
    "skillhub.connectors",
    "skillhub.connectors.dav",
    "skillhub.files",
    "skillhub.metering",
    "skillhub.webapp",
    "skillhub.personal",
    "skillhub.personal.contacts",
    "skillhub.personal.events",
    "skillhub.personal.health",
    "skillhub.personal.reminders",
    "skillhub.tools",
    "skillhub.tools.mcp",
    "skillhub.tools.sandbox",
    "skillhub.tools.shared",
    "skillhub.library",
    "skillhub.chat",
    "skillhub.evals",
    "skillhub.shortcuts",
    "skillhub.studio",
    "skillhub.transfer",
    "skillhub.sharing",
    "skillhub.feeds",
    "skillhub.mirrors",
    "skillhub.monitoring",
    "skillhub.people",
    "skillhub.signin",
    "skillhub.navigation",
]
CELERY_IMPORTS = [
    f"{app}.tasks" for app in INSTALLED_APPS if (_PACKAGE.parent / app.replace(".", "/") / "tasks.py").exists()
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "skillhub.core.middleware.page_policy",
    "skillhub.server.observing.name_the_route",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "skillhub.accounts.middleware.local_words_and_times",
    "skillhub.accounts.middleware.SignInRequired",
    "skillhub.teams.middleware.host_blocks",
    "django_htmx.middleware.HtmxMiddleware",
    "skillhub.core.middleware.RefusalsAsText",
]
ROOT_URLCONF = "skillhub.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.templatetags.i18n", "skillhub.core.tags", "template_partials.templatetags.partials"],
        },
    }
]
FORM_RENDERER = "skillhub.core.forms.Renderer"
STATICFILES_DIRS = [_ASSETS / "static"]
STATIC_VERSION = datafolder.fingerprint(_ASSETS / "static")
STATIC_ROOT = DATA_DIR / "static" / STATIC_VERSION
STATIC_URL = f"/static/{STATIC_VERSION}/"
STORAGES = {"staticfiles": {"BACKEND": "skillhub.core.static_files.Storage"}}

AUTH_USER_MODEL = "accounts.User"
SESSION_ENGINE = "skillhub.accounts.backends"
AUTHENTICATION_BACKENDS = ["skillhub.accounts.backends.Backend"]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign-in"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]

EMAIL_HOST, EMAIL_TIMEOUT, DEFAULT_FROM_EMAIL = "", 20, _text("SKILLHUB_MAIL_FROM")
if _smtp_url := _text("SKILLHUB_SMTP_URL"):
    _smtp = re.fullmatch(r"(smtps?|smtp\+plain)://(?:([^:/]*):(.*)@)?([\w.-]+|\[[\w:]+\])(?::(\d{1,5}))?/?", _smtp_url)
    if not _smtp:
        raise ImproperlyConfigured("SKILLHUB_SMTP_URL must have the form smtp://user:password@mail.example.com:587.")
    if "@" not in DEFAULT_FROM_EMAIL or not PUBLIC_ORIGIN:
        raise ImproperlyConfigured(
            "SKILLHUB_SMTP_URL needs SKILLHUB_MAIL_FROM, the sender's address, and SKILLHUB_URL, where links lead."
        )
    EMAIL_USE_TLS, EMAIL_USE_SSL = _smtp[1] == "smtp", _smtp[1] == "smtps"
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_smtp[2] or ""), unquote(_smtp[3] or "")
    EMAIL_HOST, EMAIL_PORT = _smtp[4].strip("[]"), int(_smtp[5] or {"smtp": 587, "smtps": 465}.get(_smtp[1], 25))

# `server.gate` checks the Host header, for sockets as well as pages.
ALLOWED_HOSTS = ["*"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_ORIGIN] if PUBLIC_ORIGIN else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_ORIGIN.startswith("https:")
SECURE_SSL_HOST = urlsplit(PUBLIC_ORIGIN).netloc
SECURE_HSTS_SECONDS = 180 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
# These ask for HSTS on every subdomain and in browsers' preload lists, which would bind hosts that are not ours.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Cookies ignore ports, so with fixed names two instances on one host would sign each other out.
# A rotation changes neither the address nor the oldest key.
_INSTANCE = hashlib.sha256(f"cookies:{PUBLIC_ORIGIN or KEYRING.all()[-1]}".encode()).hexdigest()[:4]
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = f"skillhub_session_{_INSTANCE}", f"skillhub_csrf_{_INSTANCE}"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 2**20
MAX_UPLOAD_BYTES = 256 * 2**20  # For a signed-in user, at an address that ends in /upload.
MAX_HEALTH_UPLOAD_BYTES = 4 * 2**30
FILE_UPLOAD_MAX_MEMORY_SIZE = 2**17  # Any larger body waits on disk, so that many slow ones cost little memory.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [_PACKAGE / "locale"]
FORMAT_MODULE_PATH = "skillhub.core.formats"

# On a terminal, a line for each request would bury the address that `serve` prints.
_on_terminal = os.isatty(2)
_log_format = _choice("SKILLHUB_LOG_FORMAT", "json text", "text" if _on_terminal else "json")
_log_level = _choice("SKILLHUB_LOG_LEVEL", "debug info warning error", "warning" if _on_terminal else "info")
# Libraries tell of every poll and every rule of Markdown at their own `debug`.
_libraries_level = {"debug": "INFO", "error": "ERROR"}.get(_log_level, "WARNING")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"lines": {"()": "skillhub.core.logs.Lines", "as_json": _log_format == "json"}},
    "handlers": {"console": {"class": "skillhub.core.logs.Console", "formatter": "lines"}},
    "root": {"handlers": ["console"], "level": _libraries_level},
    "loggers": {
        "skillhub": {"level": _log_level.upper()},
        "django": {"handlers": [], "level": _libraries_level},
        "django.request": {"level": "ERROR"},
    },
}
