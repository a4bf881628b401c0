// Rectangles, points and matrices in the plane: https://drafts.fxtf.org/geometry/

import { asInterface, define } from "./globals.js";

const { cos, max, min, sin, tan, PI } = Math;

export class DOMRectReadOnly {
  constructor(x = 0, y = 0, width = 0, height = 0) {
    this.x = +x;
    this.y = +y;
    this.width = +width;
    this.height = +height;
  }
  static fromRect({ x = 0, y = 0, width = 0, height = 0 } = {}) {
    return new this(x, y, width, height);
  }
  get top() {
    return min(this.y, this.y + this.height);
  }
  get right() {
    return max(this.x, this.x + this.width);
  }
  get bottom() {
    return max(this.y, this.y + this.height);
  }
  get left() {
    return min(this.x, this.x + this.width);
  }
  toJSON() {
    const { x, y, width, height, top, right, bottom, left } = this;
    return { x, y, width, height, top, right, bottom, left };
  }
}
asInterface(DOMRectReadOnly); // Libraries copy a rectangle's sides with `for…in`.

export class DOMRect extends DOMRectReadOnly {}

export class DOMRectList extends Array {
  static [Symbol.species] = Array;
  item(index) {
    return this[index] ?? null;
  }
}

export class DOMPointReadOnly {
  constructor(x = 0, y = 0, z = 0, w = 1) {
    this.x = +x;
    this.y = +y;
    this.z = +z;
    this.w = +w;
  }
  static fromPoint({ x = 0, y = 0, z = 0, w = 1 } = {}) {
    return new this(x, y, z, w);
  }
  matrixTransform(matrix) {
    return DOMMatrix.fromMatrix(matrix).transformPoint(this);
  }
}

export class DOMPoint extends DOMPointReadOnly {}

const IDENTITY = [1, 0, 0, 1, 0, 0];
const DEGREES = { rad: 180 / PI, turn: 360, grad: 0.9 };
const radians = (degrees) => (degrees * PI) / 180;
/** Each function of a `transform`, as the six numbers of its matrix. */
const TRANSFORMS = {
  matrix: (...numbers) => numbers,
  matrix3d: (...numbers) => [0, 1, 4, 5, 12, 13].map((index) => numbers[index]),
  translate: (x = 0, y = 0) => [1, 0, 0, 1, x, y],
  translate3d: (x, y) => [1, 0, 0, 1, x, y],
  translateX: (x) => [1, 0, 0, 1, x, 0],
  translateY: (y) => [1, 0, 0, 1, 0, y],
  scale: (x = 1, y = x) => [x, 0, 0, y, 0, 0],
  scaleX: (x) => [x, 0, 0, 1, 0, 0],
  scaleY: (y) => [1, 0, 0, y, 0, 0],
  skewX: (angle = 0) => [1, 0, tan(radians(angle)), 1, 0, 0],
  skewY: (angle = 0) => [1, tan(radians(angle)), 0, 1, 0, 0],
  rotate(angle = 0, x = 0, y = 0) {
    const [c, s] = [cos(radians(angle)), sin(radians(angle))];
    return [c, s, -s, c, x - c * x + s * y, y - s * x - c * y];
  },
};

const numbersOf = ({ a = 1, b = 0, c = 0, d = 1, e = 0, f = 0 }) => [a, b, c, d, e, f];

/** @type {(first: number[], second: number[]) => number[]} */
function product([a, b, c, d, e, f], [g, h, i, j, k, l]) {
  return [a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, a * k + c * l + e, b * k + d * l + f];
}

function parse(transform) {
  const steps = [...transform.matchAll(/(\w+)\s*\(([^)]*)\)/g)].map(([, name, list]) => {
    const values = [...list.matchAll(/([-+]?[\d.]+(?:e[-+]?\d+)?)([a-z]*)/g)];
    return TRANSFORMS[name]?.(...values.map(([, number, unit]) => +number * (DEGREES[unit] ?? 1))) ?? IDENTITY;
  });
  return steps.reduce(product, IDENTITY);
}

export class DOMMatrixReadOnly {
  a = 1;
  b = 0;
  c = 0;
  d = 1;
  e = 0;
  f = 0;
  /** @param {any} given */
  constructor(given = IDENTITY) {
    if (typeof given === "string") given = parse(given);
    [this.a, this.b, this.c, this.d, this.e, this.f] = given.length === 16 ? TRANSFORMS.matrix3d(...given) : given;
  }
  static fromMatrix(matrix = {}) {
    return new this(numbersOf(matrix));
  }
  get is2D() {
    return true;
  }
  get isIdentity() {
    return numbersOf(this).every((number, index) => number === IDENTITY[index]);
  }
  multiply(other = {}) {
    return new DOMMatrix(product(numbersOf(this), numbersOf(other)));
  }
  inverse() {
    const { a, b, c, d, e, f } = this;
    return new DOMMatrix([d, -b, -c, a, c * f - d * e, b * e - a * f].map((each) => each / (a * d - b * c) + 0));
  }
  transformPoint({ x = 0, y = 0 } = {}) {
    return new DOMPoint(this.a * x + this.c * y + this.e, this.b * x + this.d * y + this.f);
  }
  toString() {
    return `matrix(${numbersOf(this).join(", ")})`;
  }
}

export class DOMMatrix extends DOMMatrixReadOnly {}
export const WebKitCSSMatrix = DOMMatrix;

for (const name of ["translate", "scale", "rotate", "skewX", "skewY"]) {
  function value(...numbers) {
    return this.multiply(new DOMMatrix(TRANSFORMS[name](...numbers)));
  }
  define(DOMMatrixReadOnly.prototype, name, { value, writable: true });
}
for (const name of ["translate", "scale", "rotate", "skewX", "skewY", "multiply", "inverse"]) {
  function value(...values) {
    return Object.assign(this, this[name](...values));
  }
  define(DOMMatrix.prototype, name === "inverse" ? "invertSelf" : `${name}Self`, { value, writable: true });
}
for (const [alias, name] of Object.entries({ m11: "a", m12: "b", m21: "c", m22: "d", m41: "e", m42: "f" })) {
  define(DOMMatrixReadOnly.prototype, alias, {
    get() {
      return this[name];
    },
    set(number) {
      this[name] = number;
    },
  });
}
