import "@hotwired/turbo";
import { Application, Controller } from "@hotwired/stimulus";

class OrderController extends Controller {
  static targets = ["send"];

  allow({ target }) {
    this.sendTarget.disabled = !target.value;
  }
}

Application.start().register("order", OrderController);
