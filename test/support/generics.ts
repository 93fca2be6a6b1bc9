import { cargoToml } from './capture.ts';

/** Two crates, of which `app` has a library and a binary. Each awkward case of naming is in it once. */
export const GENERIC_WORKSPACE = {
  'Cargo.toml': '[workspace]\nmembers = ["app", "kern"]\nresolver = "2"\n',
  'kern/Cargo.toml': cargoToml('kern'),
  'kern/src/lib.rs': `#[inline(never)]
pub fn checksum<T: Copy + Into<u64>>(values: &[T]) -> u64 {
    values.iter().fold(7, |sum, &value| sum.rotate_left(3) ^ value.into())
}
mod inner {
    pub struct Stack<T>(pub Vec<T>);
    impl<T: Clone> Stack<T> { #[inline(never)] pub fn twice(&mut self, x: T) { self.0.push(x.clone()); self.0.push(x) } }
    impl Stack<u8> { #[inline(never)] pub fn weight(&self) -> usize { self.0.len() * 3 } }
    impl Stack<u16> { #[inline(never)] pub fn weight(&self) -> usize { self.0.iter().map(|&x| x as usize).sum() } }
}
pub use inner::Stack;
pub trait Show { fn show(&self) -> String; fn both(&self) -> String { self.show() + &self.show() } }
impl<T: std::fmt::Debug> Show for T { #[inline(never)] fn show(&self) -> String { format!("{self:?}") } }
pub fn bytes(values: &[u8]) -> u64 { Stack(vec![1u8]).twice(3); shuffle(&mut values.to_vec()); checksum(values) }
#[no_mangle] pub extern "C" fn exported(x: u8) -> u8 { x ^ 4 }
pub fn shuffle<T>(v: &mut [T]) { for i in 0..v.len() { for j in 0..i { v.swap(i, j); v.swap(j / 2, i / 3); v[j..].reverse() } } }
mod secret { #[inline(never)] pub fn hidden<T: Copy>(x: &T) -> [T; 2] { [*x; 2] }
    pub struct Real<T>(pub T); impl<T> Real<T> { #[inline(never)] pub fn unwrapped(self) -> T { std::hint::black_box(self.0) } } }
pub use secret::{hidden as renamed, Real as Alias};
`,
  'app/Cargo.toml': cargoToml('app', '[dependencies]\nkern = { path = "../kern" }\n'),
  'app/src/lib.rs': '#[inline(never)]\npub fn run(n: u16) -> u64 { kern::checksum(&[n, n]) }\n',
  'app/src/main.rs': `use kern::Show;
use std::hint::black_box;
#[inline(never)]
fn run(n: u32) -> u64 { kern::checksum(black_box(&[n])) + kern::checksum(black_box(&[n as u8])) }
fn main() {
    kern::shuffle(black_box(&mut [1u8][..]));
    { #[inline(never)] fn twin() -> usize { black_box(1) } twin(); }
    { #[inline(never)] fn twin() -> usize { std::env::args().count() + 5 } twin(); }
    kern::Stack(vec![String::new()]).twice(black_box(1u8).both() + &black_box("a").show());
    black_box((kern::renamed(black_box(&1u8)), kern::renamed(black_box(&1u64)), kern::Alias(2u8).unwrapped()));
    println!("{}", run(black_box(1)) + app::run(black_box(2)) + kern::bytes(black_box(b"a")));
}
`,
};

export const TEMPLATES = {
  'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.20)\nproject(templates CXX)\nadd_library(t a.cpp b.cpp)\n',
  'sum.h': `namespace math {
template <class T> __attribute__((noinline)) T sum(const T *p, int n) { T s = 0; while (n--) s += p[n]; return s; }
template <class T> __attribute__((noinline)) T sum(T a, T b) { return a + b; }
}
int seed();
`,
  'a.cpp': `#include "sum.h"
static int start = seed();
__attribute__((noinline)) static int helper(int x) { return x * start; }
double a(int *i, float *f, double *d, int n) { return math::sum(i, n) + math::sum(f, n) + math::sum(d, n) + helper(n); }
`,
  'b.cpp': `#include "sum.h"
__attribute__((noinline)) static int helper(int x) { return x / seed(); }
int b(int *i, int n) { return math::sum(i, n) + math::sum(n, *i) + helper(n); }
`,
};
