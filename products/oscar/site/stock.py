import django
from django.apps import apps
from django.core.management import call_command


def create(model, **fields):
    return apps.get_model(model).objects.create(**fields)


django.setup()
call_command("migrate", run_syncdb=True)
apps.get_model("auth.User").objects.create_superuser("ada", "ada@example.test", "lamp-post-42")
create("address.Country", iso_3166_1_a2="NO", printable_name="Norway", is_shipping_country=True)
kind, partner = create("catalogue.ProductClass", name="Furniture"), create("partner.Partner", name="Warehouse")
room = apps.get_model("catalogue.Category").add_root(name="Living room")
for price, title in enumerate(["Desk lamp", "Oak chair", "Wool rug", "Bookcase", "Mirror", "Stool"], start=20):
    item = create("catalogue.Product", title=title, product_class=kind)
    item.categories.add(room)
    create("partner.StockRecord", product=item, partner=partner, partner_sku=title, price=price, num_in_stock=9)
call_command("update_index")
