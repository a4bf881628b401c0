<template>
  <nav><RouterLink to="/new">New order</RouterLink></nav>
  <RouterView />
</template>
