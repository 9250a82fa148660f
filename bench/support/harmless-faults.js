// The faults of seeds 1 and 2 of amdgcn-faults.js after which the code still does what the IR allows. Each was read, and
// its reason is model-labelled. An id is a hash of the IR and the faulty code, so a change to either needs a new reading.

export const harmless = {
  'It changes only bits or lanes that nothing reads': `
    c8c7a148 754f1555 0c430046 f04354cf 86345b47 292e3ae3 53d03845`,
  'It changes a value only where that value is not selected': `
    ed3589f7 97a2569d 227d5bc9 a31153fa b8425e82`,
  'Both forms agree on all values that the operands can have': `
    d4506aaf f131784a 9430ab4f 20b4e83a 11544c13 f6e0e45b 77606cd2 91dcb7e8 02f0dc51 2ebb2ace 33b295da`,
  'It changes a sign that is then dropped, squared or not looked at': `
    ecbd6ca4 4ba8cfee e7862c42 8c509d72 94fc06c6`,
  'What follows rounds, saturates or compares the difference away': `
    532be894 0b12ccbf 22d6813d a15c65fd 1e0c2e3c 64f92c2c 2cc3285b`,
  'The results differ only where the IR gives poison, or a NaN of either sign': `
    14f406dc 16d71216 4b4036ab 462a8dbe`,
  'The divisor is zero, so v_div_fixup ignores the quotient': `
    3ab3f5cd 975da3ce`,
  'A scalar load ignores the two low bits of its address': `
    68017b79 74c143d9 778ca68b 59ece15c 3a481015`,
  'It moves the stack pointer, and nothing is on the stack': `
    13ae83cc`,
};
