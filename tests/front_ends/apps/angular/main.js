import "@angular/compiler";
import { Component, inject, signal } from "@angular/core";
import { FormsModule } from "@angular/forms";
import { MatButtonModule } from "@angular/material/button";
import { MatCheckboxModule } from "@angular/material/checkbox";
import { MatDialog, MatDialogModule } from "@angular/material/dialog";
import { MatInputModule } from "@angular/material/input";
import { MatSelectModule } from "@angular/material/select";
import { bootstrapApplication } from "@angular/platform-browser";
import { save } from "../api.js";

const Order = Component({
  imports: [FormsModule, MatButtonModule, MatCheckboxModule, MatDialogModule, MatInputModule, MatSelectModule],
  template: `
    <mat-form-field><mat-label>Recipient</mat-label><input matInput [(ngModel)]="order.to"></mat-form-field>
    <mat-checkbox [(ngModel)]="order.gift">Gift wrap</mat-checkbox>
    <mat-form-field>
      <mat-label>Size</mat-label>
      <mat-select [(ngModel)]="order.size"><mat-option value="small">Small</mat-option><mat-option value="large">Large</mat-option></mat-select>
    </mat-form-field>
    <button matButton [mat-dialog-close]="order">Send</button>`,
})(class {
  order = { to: "", size: "small", gift: false };
});

const App = Component({
  selector: "app-root",
  imports: [MatButtonModule],
  template: `<button matButton (click)="open()">New order</button><p>{{ saved() }}</p>`,
})(class {
  dialog = inject(MatDialog);
  saved = signal("");
  open() {
    this.dialog.open(Order).afterClosed().subscribe(async (order) => this.saved.set(await save(order)));
  }
});

bootstrapApplication(App);
