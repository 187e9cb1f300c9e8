#set page(paper: "$papersize$", margin: (x: 2.245cm, top: 1.9cm, bottom: 2.1cm))
