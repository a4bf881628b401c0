"""The models and views of `shop`."""

from functools import cache

from django import forms
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.paginator import Paginator
from django.db import connection, models, transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template import engines
from django.urls import path
from django.views.decorators.http import require_POST

bugs = set()
STOCK = 8
COUPONS = {"SPRING30": 30, "STAFF45": 45}
SHIPPING = 5


class Row(models.Model):
    class Meta:
        abstract, app_label = True, "auth"


class Product(Row):
    name, price, stock = models.CharField(max_length=40), models.IntegerField(), models.IntegerField(default=STOCK)


class Review(Row):
    product, user = models.ForeignKey(Product, models.CASCADE), models.ForeignKey(User, models.CASCADE)
    stars = models.IntegerField(choices=[(n, n) for n in range(1, 6)])
    text = models.TextField()

    class Meta(Row.Meta):
        unique_together = ("product", "user")


class Address(Row):
    user = models.ForeignKey(User, models.CASCADE)
    name, town = models.CharField(max_length=40), models.CharField(max_length=40)
    country = models.CharField(max_length=2, choices=[(each, each) for each in ("DE", "FR", "IE", "NO", "PL")])

    def __str__(self):
        return f"{self.name}, {self.town}"


class Order(Row):
    user, address = models.ForeignKey(User, models.CASCADE), models.ForeignKey(Address, models.SET_NULL, null=True)
    discount, shipping = models.IntegerField(), models.IntegerField()
    cancelled = models.BooleanField(default=False)


class Line(Row):
    """In the cart, until it has an order."""

    user, product = models.ForeignKey(User, models.CASCADE), models.ForeignKey(Product, models.CASCADE)
    order, quantity = models.ForeignKey(Order, models.CASCADE, null=True), models.IntegerField(default=0)


MODELS = (Product, Review, Address, Order, Line)
LAYOUT = """<!doctype html><title>Shop</title><nav><a href="/">Shop</a> {% if user.is_authenticated %}
<a href="/cart">Cart</a> <a href="/orders">Orders</a> <a href="/addresses">Addresses</a>
<form method="post" action="/logout">{% csrf_token %}<button>Sign out</button>
</form>{% else %}<a href="/login">Sign in</a>
{% endif %}</nav>{% for text in notes %}<p role="status">{{ text }}</p>{% endfor %}<main>BODY</main>
<footer><a href="/help">Help</a></footer>"""
HOME = """<h1>Products</h1><p>Use SPRING30 this month</p><form><label>Search <input name="q"></label><label>Sort
<select name="sort"><option>name<option>price</select></label><button>Find</button></form><ul>{% for p in found %}
<li><a href="/products/{{ p.id }}">{{ p.name }}</a> {{ p.price }}{% endfor %}</ul>
{% if found.has_next %}<a href="/?page={{ found.next_page_number }}">Next</a>{% endif %}"""
PRODUCT = """<h1>{{ p.name }}</h1><p>{{ p.stock }} in stock</p><form method="post" action="/cart/add/{{ p.id }}">
{% csrf_token %}<label>Quantity <input name="quantity" type="number" min="1" max="5" value="1" required></label>
<button>Add to cart</button></form>{% for r in p.review_set.all %}<p>{{ r.stars }} stars: {% if raw %}{{ r.text|safe }}
{% else %}{{ r.text }}{% endif %}{% endfor %}
<form method="post">{% csrf_token %}{{ form.as_p }}<button>Review</button></form>"""
CART = """<h1>Cart</h1>{% for line in lines %}<form method="post" action="/cart/remove/{{ line.id }}">{% csrf_token %}
{{ line.quantity }} {{ line.product.name }} <button>Remove</button></form>
{% endfor %}{% if lines %}<form method="post">
{% csrf_token %}<label>Coupon <input name="coupon"></label><button>Apply</button></form>
<a href="/checkout">Check out</a>
{% endif %}"""
FORM = """<h1>{{ title }}</h1><form method="post">{% csrf_token %}{{ form.as_p }}
<button>{{ title }}</button></form>"""
ADDRESSES = """{% for a in addresses %}<form method="post" action="/addresses/{{ a.id }}/delete">{% csrf_token %}{{ a }}
<button>Delete</button></form>{% endfor %}"""
ORDERS = """<h1>Orders</h1>{% for o in orders %}<p><a href="/orders/{{ o.id }}">Order {{ o.id }}</a>{% endfor %}"""
ORDER = """<h1>Order {{ o.id }}</h1><p>To {{ town }}, {{ each }} an item</p>
<a href="/orders/{{ o.id }}/invoice">Invoice</a>
{% if not o.cancelled %}<form method="post">{% csrf_token %}<button>Cancel order</button></form>{% endif %}"""


class CheckoutForm(forms.Form):
    address = forms.ModelChoiceField(Address.objects.none())
    express = forms.BooleanField(required=False)
    shipping = forms.IntegerField(widget=forms.HiddenInput, initial=SHIPPING, max_value=10**6, min_value=-(10**6))


@cache
def template(body):
    return engines["django"].from_string(LAYOUT.replace("BODY", body))


def page(request, body, **values):
    values |= {"user": request.user, "notes": messages.get_messages(request)}
    return HttpResponse(template(body).render(values, request))


def tell(request, text, to):
    messages.info(request, text)
    return redirect(to)


def cart_of(request):
    return Line.objects.filter(user=request.user, order=None)


def login(request):
    from django.contrib.auth.forms import AuthenticationForm

    if (form := AuthenticationForm(request, request.POST or None, auto_id="%s-field")).is_valid():
        auth.login(request, form.get_user())
        return redirect("/")
    return page(request, FORM, title="Log in", form=form)


@require_POST
def logout(request):
    auth.logout(request)
    return redirect("/")


def home(request):
    sort, number = request.GET.get("sort") or "name", request.GET.get("page", "1")
    found = Product.objects.filter(name__icontains=request.GET.get("q", "")[:50])
    pages = Paginator(found.order_by(sort if "odd sort" in bugs or sort == "price" else "name"), 4)
    return page(request, HOME, found=pages.page(0) if "page zero" in bugs and number == "0" else pages.get_page(number))


def help_page(request, topic=""):
    address = "/help/returns/" if "old link" in bugs else "/help/sending-back"
    return page(request, "<h1>Help</h1><a href='{{ address }}'>Returns</a>", address=address)


def product(request, number):
    item = get_object_or_404(Product, id=number)
    form = forms.modelform_factory(Review, fields=["stars", "text"])(request.POST or None)
    if request.user.is_authenticated and form.is_valid():
        if "second review" not in bugs:
            Review.objects.filter(product=item, user=request.user).delete()
        Review.objects.create(product=item, user=request.user, **form.cleaned_data)
        return tell(request, "Thank you", request.path)
    return page(request, PRODUCT, p=item, form=form, raw="markup in a review" in bugs)


@login_required
@require_POST
def add(request, number):
    item = get_object_or_404(Product, id=number)
    field = forms.IntegerField(min_value=-99 if "negative quantity" in bugs else 1, max_value=5)
    try:
        quantity = field.clean(request.POST.get("quantity"))
    except forms.ValidationError:
        return tell(request, "Choose from 1 to 5", f"/products/{number}")
    line = cart_of(request).filter(product=item).first() or Line(user=request.user, product=item)
    if quantity + (0 if "oversold" in bugs else line.quantity) > item.stock:
        return tell(request, "Not enough in stock", f"/products/{number}")
    line.quantity += quantity
    line.save()
    return redirect("/cart")


@login_required
@require_POST
def remove(request, number):
    cart_of(request).filter(id=number).delete()
    return redirect("/cart")


@login_required
def cart(request):
    if request.method == "GET":
        return page(request, CART, lines=cart_of(request))
    if (code := request.POST.get("coupon", "").strip()) not in COUPONS:
        return tell(request, "No such coupon", "/cart")
    earlier = request.session.get("discount", 0) if "coupon twice" in bugs else 0
    request.session["discount"] = earlier + COUPONS[code]
    return tell(request, "Coupon applied", "/cart")


@login_required
@transaction.atomic
def checkout(request):
    lines, form = list(cart_of(request)), CheckoutForm(request.POST or None)
    form.fields["address"].queryset = request.user.address_set.all()
    if not lines and not ("empty order" in bugs and request.POST):
        return tell(request, "Your cart is empty", "/cart")
    if not form.is_valid():
        return page(request, FORM, title="Place order", form=form)
    if "oversold" not in bugs and any(line.quantity > line.product.stock for line in lines):
        return tell(request, "Not enough in stock", "/cart")
    address = form.cleaned_data["address"]
    shipping = form.cleaned_data["shipping"] if "trusted shipping" in bugs else SHIPPING
    if form.cleaned_data["express"]:
        rates = {"DE": 4, "FR": 6, "IE": 8, "PL": 6} | ({} if "no express rate" in bugs else {"NO": 12})
        shipping += rates[address.country]
    discount = request.session.pop("discount", 0)
    order = Order.objects.create(user=request.user, address=address, discount=discount, shipping=shipping)
    for line in lines:
        Product.objects.filter(id=line.product_id).update(stock=models.F("stock") - line.quantity)
    cart_of(request).update(order=order)
    return redirect(f"/orders/{order.id}")


@login_required
def orders(request):
    return page(request, ORDERS, orders=request.user.order_set.all())


@login_required
def order(request, number):
    found = get_object_or_404(request.user.order_set, id=number)
    lines = list(found.line_set.all())
    if request.method == "POST":
        for line in lines if not found.cancelled or "refund twice" in bugs else ():
            Product.objects.filter(id=line.product_id).update(stock=models.F("stock") + line.quantity)
        request.user.order_set.filter(id=number).update(cancelled=True)
        return tell(request, "Cancelled", "/orders")
    town = found.address.town if found.address or "deleted address" in bugs else "a deleted address"
    return page(request, ORDER, o=found, town=town, each=sum(line.product.price for line in lines) // len(lines))


@login_required
def invoice(request, number):
    found = get_object_or_404(Order if "anyone's invoice" in bugs else request.user.order_set, id=number)
    name = str(found.address).encode("latin-1" if "name in a file" in bugs else "utf-8").hex()[:8]
    return page(request, "<h1>Invoice {{ name }}</h1><p>For {{ o.user }} at {{ o.address }}", o=found, name=name)


@login_required
def addresses(request):
    form = forms.modelform_factory(Address, fields=["name", "town", "country"])(request.POST or None)
    if form.is_valid():
        request.user.address_set.create(**form.cleaned_data)
        return tell(request, "Saved", "/addresses")
    return page(request, ADDRESSES + FORM, title="Add address", form=form, addresses=request.user.address_set.all())


@login_required
@require_POST
def delete_address(request, number):
    get_object_or_404(Address if "anyone's address" in bugs else request.user.address_set, id=number).delete()
    return redirect("/addresses")


urlpatterns = [
    *(path(each.__name__, each) for each in (login, logout, cart, checkout, orders, addresses)),
    path("", home),
    path("help", help_page),
    path("help/<slug:topic>", help_page),
    path("products/<int:number>", product),
    path("cart/add/<int:number>", add),
    path("cart/remove/<int:number>", remove),
    path("orders/<int:number>", order),
    path("orders/<int:number>/invoice", invoice),
    path("addresses/<int:number>/delete", delete_address),
]


def create_tables():
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        for model in MODELS:
            editor.create_model(model)


@transaction.atomic
def reset(users):
    for model in (User, Product):
        model.objects.all().delete()
    connection.cursor().execute("delete from sqlite_sequence")
    for name, password in users.items():
        User.objects.create_user(name, password=password).address_set.create(name=name, town="Bonn", country="DE")
    names = ["Kettle", "Teapot", "Cup", "Tray", "Spoon", "Caddy"]
    Product.objects.bulk_create(Product(name=name, price=5 + 3 * number) for number, name in enumerate(names))


def rules(_session):
    assert not Line.objects.filter(quantity__lt=1).exists(), "a quantity is below one"
    for stock in Product.objects.values_list("stock", flat=True):
        assert stock >= 0, "more was sold than was in stock"
        assert stock <= STOCK, "stock came from nowhere"
    for discount, shipping in Order.objects.values_list("discount", "shipping"):
        assert discount <= 50, "a discount is over a half"
        assert shipping >= SHIPPING, "an order was shipped below cost"
