- insert:
    - id: dsh-matrix
      name: dsh-parley
