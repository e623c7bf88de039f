class Table:
    def __getitem__(self, key):
        return key


def odd():
    return (lambda: 0)()


Table()[0]
odd()
