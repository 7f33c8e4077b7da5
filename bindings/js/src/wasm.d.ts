/** The build puts the file's bytes in the module. */
declare module "unthink-wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
