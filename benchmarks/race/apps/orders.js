/* global $ */
$(() => {
  $("table").on("change", ":checkbox", function () {
    $(this).closest("tr").toggleClass("table-active", this.checked);
    const count = $("table :checked").length;
    $(".bulk-actions")
      .toggleClass("d-none", count === 0)
      .find("span")
      .text(`${count} selected`);
  });
  $("textarea").on("input", function () {
    $(this)
      .siblings(".form-text")
      .text(`${200 - $(this).val().length} characters left`);
  });
});
