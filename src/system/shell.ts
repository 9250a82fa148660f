export { quote as shellQuote } from 'shlex';
