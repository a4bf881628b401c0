import $ from "jquery";

$(() => {
  $("#name").on("input", function () {
    $("#add").toggleClass("ready", $(this).val() !== "");
  });
  $("#add").on("click", () => {
    $("<li class=row>").append($("<span>").text($("#name").val()), "<button>Remove</button>").appendTo("ul");
    $("#name").val("");
    $("p").text(`${$("li").length} parcels`);
  });
  $("ul").on("click", "button", function () {
    $(this).closest("li").remove();
  });
});
