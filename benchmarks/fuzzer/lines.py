"""The lines of an installed app that a run reaches: `python -m benchmarks.fuzzer.lines admin 60`.

`admin` is Django's, with its users and groups. `wiki` is django-wiki, from `pip install wiki`. It runs with whichever
wci_sim is on the path, and counts the lines that run once Django is set up.
"""

import logging
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from coverage import Coverage
from django.conf import settings

from benchmarks.fuzzer.one_run import run_for
from wci_sim import Session

CONTRIB = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles", "sites", "humanize"]
WIKI = ["django_nyt", "mptt", "sekizai", "sorl.thumbnail", "wiki", "wiki.plugins.attachments", "wiki.plugins.macros"]
LOGIN = [
    {"open": "/admin/login/"},
    {"nodeId": "id_username", "action": "fill", "value": "ann"},
    {"nodeId": "id_password", "action": "fill", "value": "ann-pass-1"},
    {"nodeId": "log-in-button", "action": "click"},
]

urlpatterns = []


def set_up(name, folder):
    middleware = ["sessions.middleware.Session", "auth.middleware.Authentication", "messages.middleware.Message"]
    processors = ["template.context_processors.request", "contrib.auth.context_processors.auth"]
    processors = [f"django.{each}" for each in (*processors, "contrib.messages.context_processors.messages")]
    processors += ["sekizai.context_processors.sekizai"] * (name == "wiki")
    engine = {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}
    settings.configure(
        SECRET_KEY=name,
        SITE_ID=1,
        ALLOWED_HOSTS=["*"],
        ROOT_URLCONF=type("Urls", (), {"urlpatterns": urlpatterns}),
        STATIC_URL="/static/",
        MEDIA_ROOT=folder,
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/data.sqlite3"}},
        INSTALLED_APPS=[f"django.contrib.{each}" for each in CONTRIB] + WIKI * (name == "wiki"),
        MIDDLEWARE=[f"django.contrib.{each}Middleware" for each in middleware],
        TEMPLATES=[engine | {"OPTIONS": {"context_processors": processors}}],
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    )
    django.setup()
    from django.contrib import admin, auth
    from django.core.management import call_command
    from django.urls import include, path

    urlpatterns.append(path("admin/", admin.site.urls))
    urlpatterns.extend(
        [path("notices/", include("django_nyt.urls")), path("", include("wiki.urls"))] if name == "wiki" else []
    )
    call_command("migrate", verbosity=0)
    auth.get_user_model().objects.create_superuser("ann", password="ann-pass-1")
    if name == "wiki":
        import_module("wiki.models").URLPath.create_root(title="Home")


def main(name, seconds):
    from django.core.wsgi import get_wsgi_application

    package = "django.contrib.admin" if name == "admin" else name
    with TemporaryDirectory() as folder:
        set_up(name, folder)
        app, root = get_wsgi_application(), Path(import_module(package).__file__).parent
        logging.getLogger().addHandler(logging.NullHandler())
        setup = [*LOGIN, {"open": "/" if name == "wiki" else "/admin/"}]
        coverage = Coverage(data_file=None, config_file=False, include=[f"{root}/*"])
        with coverage.collect():
            report = run_for(float(seconds), lambda: Session(app, annotate=True), setup=setup, source=[package])
    data = coverage.get_data()
    print("" if report is None else report, file=sys.stderr)
    print(f"{name}: {sum(len(data.lines(path)) for path in data.measured_files())} lines")


if __name__ == "__main__":
    main(*sys.argv[1:])
