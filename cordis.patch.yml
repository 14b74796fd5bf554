- insert:
    - id: dsh-matrix
      name: dsh-parley
    - id: crosstalk
      name: dsh-parley/crosstalk
