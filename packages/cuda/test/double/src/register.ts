// For `node --import`. With nobody to call `verify`, the first misuse ends the process.
import { install } from './install.js';

await install();
