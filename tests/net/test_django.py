"""A project as `startproject` makes it, under Django's own runner and under pytest-django."""

import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import asyncio
import pytest
from django.contrib.auth.models import User
from django.test import TestCase
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path
from shop import asgi, urls, wsgi
from wci_sim import Session


def sign_in(app):
    User.objects.create_superuser("ann", password="correct horse")
    with Session(app, annotate=True) as session:
        session.open("/admin/")
        session.fill("id_username", "ann")
        session.fill("id_password", "correct horse")
        assert session.click("log-in-button").navigation.url == "http://site.test/admin/"
        assert [session.open(f"/static/admin/css/{name}.css").status for name in ("base", "none")] == [200, 404]
    assert User.objects.get().last_login


def names():
    for user in User.objects.all():
        yield f"data: {user.username}\\n\\n"


async def later_names():
    await asyncio.sleep(1)
    async for user in User.objects.all():
        yield f"data: {user.username}\\n\\n"


PAGE = "<body><script>new EventSource('events').onmessage = (event) => document.body.append(event.data)</script>"
for kind, chunks in ("wsgi", names), ("asgi", later_names):
    stream = lambda request, chunks=chunks: StreamingHttpResponse(chunks(), content_type="text/event-stream")
    urls.urlpatterns += [path(f"{kind}/", lambda request: HttpResponse(PAGE)), path(f"{kind}/events", stream)]


class Admin(TestCase):
    def test_a_stream_reads_the_tests_data(self):
        User.objects.create_user("ann")
        for kind, app in ("wsgi", wsgi.application), ("asgi", asgi.application):
            with Session(app, scripts=True) as session:
                session.open(f"/{kind}/")
                session.wait_for("ann")
            assert User.objects.count() == 1

    def test_wsgi_in_middleware(self):
        sign_in(lambda environ, start: wsgi.application(environ, start))

    def test_asgi(self):
        sign_in(asgi.application)

    def test_in_a_running_loop(self):
        async def visit(app):
            with Session(app, annotate=True) as session:
                session.open("/admin/")
                session.fill("id_username", "ann")
                session.fill("id_password", "correct horse")
                assert session.click("log-in-button").navigation.url == "http://site.test/admin/"

        User.objects.create_superuser("ann", password="correct horse")
        for app in wsgi.application, asgi.application:
            asyncio.run(visit(app))

    async def test_async(self):
        await User.objects.acreate_superuser("ann", password="correct horse")
        for app in wsgi.application, asgi.application:
            with Session(app, annotate=True) as session:
                session.open("/admin/")
                session.fill("id_username", "ann")
                session.fill("id_password", "correct horse")
                assert session.click("log-in-button").navigation.url == "http://site.test/admin/"
            assert await User.objects.exclude(last_login=None).aupdate(last_login=None) == 1


@pytest.mark.django_db
def test_marked():
    sign_in(wsgi.application)


def test_without_a_database():
    assert Session(wsgi.application).open("/nowhere").status == 404
"""


def python(folder, *arguments):
    done = subprocess.run([sys.executable, "-m", *arguments], cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("django")
    python(folder, "django", "startproject", "shop", ".")
    with (folder / "shop/settings.py").open("a") as settings:
        # One in memory would be shared by threads, and never closed.
        settings.write("DATABASES['default']['TEST'] = {'NAME': 'test.db'}\n")
        settings.write("PASSWORD_HASHERS = ['django.contrib.auth.hashers.MD5PasswordHasher']\n")
    (folder / "test_admin.py").write_text(TESTS)
    manual = (Path(__file__).parents[2] / "docs/sites.md").read_text("utf-8")
    (folder / "test_manual.py").write_text(manual.partition("```py\n")[2].partition("```")[0])
    return folder


def test_djangos_own_runner(project):
    assert "Ran 6 tests" in python(project, "django", "test", "--settings=shop.settings")


def test_pytest_django(project):
    assert "8 passed" in python(project, "pytest", "--ds=shop.settings", "-q")
