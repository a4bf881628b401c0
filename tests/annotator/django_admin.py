"""The stock Django admin, and a visit to it that knows nothing of the pages but what their views say."""

import sys
from functools import cache

import django
from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command

PASSWORD = "correct horse 42"

urlpatterns = []


def make_app():
    """The admin as a WSGI app that serves its own scripts, with one user: `admin`."""
    app = _set_up()
    from django.contrib.auth.models import User

    User.objects.all().delete()
    User.objects.create_superuser("admin", password=PASSWORD)
    return app


def usernames():
    from django.contrib.auth.models import User

    return sorted(User.objects.values_list("username", flat=True))


@cache
def _set_up():
    apps = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
    settings.configure(
        SECRET_KEY="only for tests",
        ALLOWED_HOSTS=["site.test"],
        ROOT_URLCONF=sys.modules[__name__],
        STATIC_URL="/static/",
        INSTALLED_APPS=[f"django.contrib.{name}" for name in apps],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {
                    "context_processors": [
                        "django.template.context_processors.request",
                        "django.contrib.auth.context_processors.auth",
                        "django.contrib.messages.context_processors.messages",
                    ]
                },
            }
        ],
    )
    django.setup()
    from django.contrib import admin
    from django.urls import path

    urlpatterns.append(path("admin/", admin.site.urls))
    call_command("migrate", verbosity=0)
    return StaticFilesHandler(WSGIHandler())


def find(session, role, *words):
    """The nodes of the default view that have this role and say all these words."""
    nodes = session.distil().nodes
    return [node for node in nodes if node.role == role and all(word in node.desc.lower() for word in words)]


def act(session, role, *words, value=None):
    """Do what the first such node advertises."""
    nodes = find(session, role, *words)
    assert nodes, f"no {role} node says {words} in\n{session.distil_markdown()}"
    result = session.dispatch({"nodeId": nodes[0].id, "action": nodes[0].action, "value": value})
    assert result.success, result.error
    return result


def manage_a_user(session):
    """Sign in, add a user (wrongly at first), search for them and delete them. `session` must annotate."""
    session.open("/admin/")
    act(session, "form", "username", value="admin")
    act(session, "form", "password", value=PASSWORD)
    assert PASSWORD not in session.distil_json()
    act(session, "action", "log in")

    act(session, "nav", "add", "user")
    act(session, "form", "username", value="ada")
    act(session, "form", "password:", value="analytical engine")
    act(session, "form", "password confirmation", value="difference engine")
    act(session, "action", "save")
    assert find(session, "status", "two password fields didn’t match")
    assert usernames() == ["admin"]

    act(session, "form", "password:", value="analytical engine")
    act(session, "form", "password confirmation", value="analytical engine")
    act(session, "action", "save")
    assert find(session, "status", "ada", "added successfully")
    assert usernames() == ["ada", "admin"]

    act(session, "nav", "users")
    assert len(find(session, "form", "select this object")) == 2
    act(session, "form", "search", value="ada")
    act(session, "action", "search")
    assert len(find(session, "form", "select this object")) == 1

    act(session, "form", "select this object", "ada", value=True)
    (menu,) = [node for node in find(session, "form", "action") if node.action == "select"]
    (deletion,) = [value for value in menu.options if "Delete" in menu.state["labels"][value]]
    assert session.select(menu.id, deletion).success
    (go,) = [node for node in find(session, "action") if node.scope == menu.scope and node.desc in ("Go", "Run")]
    assert session.click(go.id).success
    act(session, "action", "yes, i’m sure")
    assert find(session, "status", "successfully deleted 1 user")
    assert usernames() == ["admin"]
