"""A shop in Django. Its models and views are one module, which is imported once Django is set up."""

import django
from django.conf import settings

USERS = {"ann": "ann-pass-1", "bob": "bob-pass-2"}

# Each bug, and what a finding of it says.
BUGS = {
    "negative quantity": "a quantity is below one",
    "oversold": "more was sold than was in stock",
    "coupon twice": "a discount is over a half",
    "trusted shipping": "an order was shipped below cost",
    "refund twice": "stock came from nowhere",
    "empty order": "ZeroDivisionError",
    "deleted address": "has no attribute 'town'",
    "second review": "IntegrityError",
    "no express rate": "KeyError",
    "odd sort": "FieldError",
    "page zero": "EmptyPage",
    "name in a file": "UnicodeEncodeError",
    "old link": "/help/returns",
    "markup in a review": "^injection",
    "anyone's invoice": "^other-user.* reads",
    "anyone's address": "^other-user.* changes",
}


def build(folder, bugs):
    """The app, what resets its data, and its business rules."""
    parts = ["sessions.middleware.SessionMiddleware", "auth.middleware.AuthenticationMiddleware"]
    parts = [f"django.contrib.{each}" for each in (*parts, "messages.middleware.MessageMiddleware")]
    settings.configure(
        SECRET_KEY="shop",
        ALLOWED_HOSTS=["*"],
        ROOT_URLCONF="benchmarks.fuzzer.shop_app",
        LOGIN_URL="/login",
        LOGIN_REDIRECT_URL="/",
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/shop.sqlite3"}},
        INSTALLED_APPS=[f"django.contrib.{each}" for each in ("auth", "contenttypes", "sessions", "messages")],
        MIDDLEWARE=["django.middleware.csrf.CsrfViewMiddleware", *parts],
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates"}],
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    )
    django.setup()
    from django.core.wsgi import get_wsgi_application

    from benchmarks.fuzzer import shop_app

    shop_app.bugs.update(bugs)
    shop_app.create_tables()
    shop_app.reset(USERS)
    return get_wsgi_application(), lambda: shop_app.reset(USERS), shop_app.rules
