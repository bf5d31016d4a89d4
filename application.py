"""`python application.py` serves. A WSGI server that loads `application` gets a hosted server."""

import sys

from dealer.cli import main
from dealer.cli.serve import create_wsgi_application

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
else:
    application = create_wsgi_application()
