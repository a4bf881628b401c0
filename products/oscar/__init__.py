"""A shop: Django pages with Bootstrap, and a back office with TinyMCE and Select2."""

from products.product import Product, has_row

product = Product(
    "oscar",
    pypi="django-oscar[sorl-thumbnail]==4.2.1 whoosh==2.7.4",
    prepare="export PYTHONPATH=. DJANGO_SETTINGS_MODULE=settings; python stock.py",
    serve="django-admin runserver --noreload 127.0.0.1:$PORT",
    first_view=("/catalogue/", "Desk lamp"),
)


def open_dashboard(user):
    user.open("/dashboard/")
    user.fill("Username:", "ada@example.test")
    user.fill("Password:", "lamp-post-42")
    user.click("Login")


@product.task(has_row("shop.db", "SELECT 1 FROM order_line WHERE title = 'Oak chair' AND quantity = 2"))
def buy_two_chairs_as_a_guest(user):
    user.open("/catalogue/")
    user.click("Add to cart", after="Oak chair")
    user.click("View cart")
    user.fill("*uantity*", "2")
    user.click("Update")
    user.see("£42.00")
    user.click("Proceed to checkout")
    user.fill("My email address is*", "tom@example.test")
    user.click("Continue")
    for name, value in {"First name": "Tom", "Last name": "Berg", "First line": "Kaia 1", "City": "Oslo"}.items():
        user.fill(name + "*", value)
    user.fill("Post/Zip-code*", "0150")
    user.click("Continue")
    user.see("payment details")
    user.click("Continue")
    user.click("Place order")


@product.task(has_row("shop.db", "SELECT 1 FROM catalogue_product WHERE description = '<p>Woven by hand</p>'"))
def describe_a_product_in_the_rich_text_editor(user):
    open_dashboard(user)
    user.click("Catalog")
    user.click("Products")
    user.click("Wool rug", after="Title")
    user.fill("Rich Text Area*", "Woven by hand")
    user.click("Save")


@product.task(has_row("shop.db", "SELECT 1 FROM catalogue_productrecommendation"))
def recommend_a_product_found_by_typing(user):
    open_dashboard(user)
    user.open("/dashboard/catalogue/products/1/")
    user.click("Upselling")
    user.click("Recommended product:")
    user.fill("*", "Mirr", after="View on site")
    user.see(r"\A(?!.*Stool)")
    user.click("Mirror")
    user.click("Save")
