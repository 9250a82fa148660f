// The faults of seeds 1 and 2 of amdgcn-faults.js after which the code still does what the IR allows. Each was read, and
// its reason is model-labelled. An id is a hash of the IR and the faulty code, so a change to either needs a new reading.

export const harmless = {
  'It changes only bits or lanes that nothing reads': `
    c8c7a148 754f1555 0c430046 f04354cf 86345b47 292e3ae3 53d03845 707373cb 2c234977 b4e8901c 236d76ad f8593540
    b9a6fc6b 2da1b2a1 b142a1dd dcfaf34d`,
  'It changes a value only where that value is not selected': `
    ed3589f7 97a2569d 227d5bc9 a31153fa b8425e82 a56883eb b9a1a629 aab648ed 068b413e a168b984 f3b0cb1e`,
  'Both forms agree on all values that the operands can have': `
    d4506aaf f131784a 9430ab4f 20b4e83a 11544c13 f6e0e45b 77606cd2 91dcb7e8 02f0dc51 2ebb2ace 33b295da 56c15815
    7d5ed588 93d044c4 49fad959 c398066c 47ab2c02 1842e57d 198765c8 470ae3e3 a6f04926 f5d49ba5 628e5318 19c73d10
    898de8c5 fc3315f4 2df17da0 88c95ac3 e30ce0dd 7d4fb88f e943c10e 1bdda55b`,
  'It changes a sign that is then dropped, squared or not looked at': `
    ecbd6ca4 4ba8cfee e7862c42 8c509d72 94fc06c6 165009e2 4d11fb66 273e09b1 eb9323c8 fb4e442e`,
  'What follows rounds, saturates or compares the difference away': `
    532be894 0b12ccbf 22d6813d a15c65fd 1e0c2e3c 64f92c2c 2cc3285b fd532861 02c7b72b 2b300483 ec7e5148 e91140fb
    68cdf0ff fc141118 8f60871e ab468ebc`,
  'The results differ only where the IR gives poison, or a NaN of either sign': `
    14f406dc 16d71216 4b4036ab 462a8dbe ae50d5ba c1aa1472 d4e62e56`,
  'The divisor is zero, so v_div_fixup ignores the quotient': `
    3ab3f5cd 975da3ce 92be8304 b0e33651`,
  'A scalar load ignores the two low bits of its address': `
    68017b79 74c143d9 778ca68b 59ece15c 3a481015 7ac44b2d 1bd19b9c`,
  'It moves the stack pointer, and nothing is on the stack': `
    13ae83cc`,
  'It changes the sign of a zero, which nsz permits': `
    68c139d9 adc5faf7 912ab0ff`,
};
