/** Made by scripts/build.mjs from page/main.tsx. */
declare module "simsched:page" {
  export const script: string;
  export const style: string;
}
