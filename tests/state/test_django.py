"""A project as `startproject` makes it, on both databases."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

SETTINGS = """
DATABASES["default"] = {database!r}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
EMAIL_BACKEND, EMAIL_FILE_PATH = "django.core.mail.backends.filebased.EmailBackend", "mail"
MEDIA_ROOT = "media"
"""

URLS = """
from django.contrib.auth.models import Group
from django.core.files.storage import default_storage
from django.core.mail import send_mail
from django.http import HttpResponse
from django.views.decorators.csrf import csrf_exempt


@csrf_exempt
def groups(request):
    if request.method == "POST":
        Group.objects.create(name=f"group {Group.objects.count()}")
        send_mail("Added", "", "shop@example.test", ["ann@example.test"])
        default_storage.delete("photo.txt")
    assert Group.objects.count() < 2
    return HttpResponse("<form method=post><button data-wci-id=add>Add</button></form>")


urlpatterns.append(path("", groups))
"""

FACTORY = """
import os


def make():
    os.environ["DJANGO_SETTINGS_MODULE"] = "shop.settings"
    from django.core.management import call_command
    from shop.wsgi import application

    call_command("flush", interactive=False)
    return application
"""

TESTS = """
from django.contrib.auth.models import Group, User
from django.core import mail
from django.test import TestCase, TransactionTestCase, override_settings
from shop import asgi, wsgi
from wci_sim import Session
from wci_sim.fuzz import fuzz


def sign_out_in_a_fork(app):
    with Session(app, annotate=True, state="django") as session:
        session.open("/admin/")
        session.fill("id_username", "ann")
        session.fill("id_password", "correct horse")
        session.click("log-in-button")
        with session.fork() as leaving, session.fork() as adding:
            leaving.click("log-out-button")
            adding.open("/")
            adding.click("add")
            assert len(mail.outbox) == 1
            assert "login" in leaving.open("/admin/").url
            assert not mail.outbox
            assert "login" not in session.open("/admin/").url
            assert session.open("/admin/auth/group/") and "group 0" not in session.distil_outline()
            assert adding.open("/admin/auth/group/") and "group 0" in adding.distil_outline()


@override_settings(MEDIA_ROOT="elsewhere")
class InTransaction(TestCase):
    def setUp(self):
        User.objects.create_superuser("ann", password="correct horse")

    def test_forks(self):
        sign_out_in_a_fork(wsgi.application)
        assert not Group.objects.exists()

    async def test_async(self):
        sign_out_in_a_fork(asgi.application)

    @override_settings(SESSION_ENGINE="django.contrib.sessions.backends.cache")
    def test_sessions_in_a_cache(self):
        sign_out_in_a_fork(type(wsgi.application)())

    def test_fuzz(self):
        (finding,) = fuzz(lambda: Session(wsgi.application), examples=3, steps=4).findings
        assert finding.was_repeated and not Group.objects.exists() and User.objects.exists()


@override_settings(MEDIA_ROOT="elsewhere")
class Committing(TransactionTestCase):
    setUp, test_forks, test_fuzz = InTransaction.setUp, InTransaction.test_forks, InTransaction.test_fuzz
"""


def python(folder, *arguments, status=0):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(params=["sqlite3", "postgresql"])
def project(request, tmp_path):
    database = {"ENGINE": f"django.db.backends.{request.param}", "NAME": "db.sqlite3"}
    if request.param == "postgresql":
        url = urlsplit(request.getfixturevalue("postgres"))
        database |= {"NAME": url.path[1:], "HOST": url.hostname, "PORT": url.port, "USER": url.username}
    python(tmp_path, "-m", "django", "startproject", "shop", ".")
    for name, text in {"settings": SETTINGS.format(database=database), "urls": URLS}.items():
        with (tmp_path / f"shop/{name}.py").open("a") as file:
            file.write(text)
    return tmp_path


def test_forks_and_fuzzing_in_djangos_tests(project):
    (project / "test_shop.py").write_text(TESTS)
    assert "Ran 6 tests" in python(project, "manage.py", "test")


def test_the_command_changes_no_row_sends_no_mail_and_deletes_no_upload(project):
    fill = "from django.core.management import call_command as c; c('migrate'); User.objects.create(username='ann')"
    python(project, "manage.py", "shell", "-c", fill)
    (project / "media").mkdir()
    (project / "media/photo.txt").write_text("=^.^=")
    (project / "factory.py").write_text(FACTORY)
    for site in ("shop.wsgi:application", "factory:make()"):
        options = ["--examples=3", "--steps=4"]
        printed = python(project, "-m", "wci_sim", "fuzz", site, *options, status=1)
        assert "1 fault" in printed
        assert "did not happen again" not in printed
        assert "really changed" not in printed
    check = "assert (User.objects.count(), Group.objects.count()) == (1, 0)"
    python(project, "manage.py", "shell", "-c", check)
    assert (project / "media/photo.txt").exists()
    assert not (project / "mail").exists()
